// Loads Pyodide and the bundle, and then hands each request to grader.practice.browser.respond.
let respond;

async function start({ pyodide: indexURL, bundle }) {
  const { loadPyodide } = await import(`${indexURL}pyodide.mjs`);
  postMessage({ stage: 2 });
  const pyodide = await loadPyodide({ indexURL });
  postMessage({ stage: 3 });
  pyodide.unpackArchive(Uint8Array.from(atob(bundle), (char) => char.charCodeAt(0)), "zip");
  respond = pyodide.pyimport("grader.practice.browser").respond;
  return "null";
}

onmessage = async ({ data: request }) => {
  try {
    postMessage({ reply: respond ? respond(request) : await start(request) });
  } catch (error) {
    postMessage({ error: String(error?.message ?? error), type: error?.type });
  }
};
