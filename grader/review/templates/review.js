// The review page. The server renders each answer and decides what is a valid mark.

const $ = (id) => document.getElementById(id);
const words = JSON.parse($("words").textContent);
const say = (key, params = {}) => words[key].replace(/\{(\w+)\}/g, (_, name) => params[name]);

const COMMENT_KEYS = "asdfgqwer";
const SIGNS = { open: "○", again: "!", marked: "✓", automatic: "", ungraded: "?" };
const FILTERS = {
  all: () => true,
  open: (row) => row.state === "open",
  again: (row) => row.state === "again",
  marked: (row) => row.state === "marked" || row.state === "again",
  lost: (row) => row.lost,
};

let step = null;
let steps = [];
let rows = [];
let listed = []; // Numbers of the rows that passed the filter. Saving does not filter again.
let slots = []; // Reusable comments. Each keeps its place, and so its key, while it is in use.
let shown = null;
let busy = false;
let waiting = []; // Keys typed while busy, so that typing ahead marks the right hand-in.

// Talking to the server

async function ask(route, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response;
  try {
    response = await fetch(route, { ...options, signal: AbortSignal.timeout(30000) });
  } catch {
    throw new Error(say("unreachable"));
  }
  const data = await response.json().catch(() => ({ error: say("rejected") }));
  if (!response.ok) throw Object.assign(new Error(data.error), { key: data.key });
  return data;
}

async function act(action) {
  if (busy) return;
  setBusy(true);
  try {
    await action();
    $("problem").hidden = true;
  } catch (error) {
    waiting = [];
    $("problem").textContent = error.message;
    $("problem").hidden = false;
    $("problem").scrollIntoView({ block: "nearest" });
  }
  setBusy(false);
  while (waiting.length && !busy) replay(waiting.shift());
}

function setBusy(now) {
  busy = now;
  document.body.setAttribute("aria-busy", now);
}

const isDirty = () => shown && ($("points").value.trim() !== shown.points || $("comment").value !== shown.comment);

async function store(route) {
  const { row, revision } = shown;
  const mark = { points: $("points").value.trim(), comment: $("comment").value };
  let reply;
  try {
    reply = await ask(route, { step, number: String(row.number), revision, ...mark });
  } catch (error) {
    if (error.key === "review.changed_meanwhile") await show(row.number, mark);
    if (error.key === "review.needs_comment") $("comment").focus();
    if (error.key === "review.bad_points") focusPoints();
    throw new Error(say("not_saved", { cause: error.message }));
  }
  Object.assign(shown, mark);
  steps = reply.steps;
  updateRow(reply.row);
  drawComments(reply.comments);
  setStatus(say(route === "mark" ? "saved" : "withdrawn", { who: row.label, points: mark.points }));
  await show(row.number);
}

async function leave() {
  if (isDirty()) await store("mark");
}

async function openStep(name, number = shown?.row.number) {
  try {
    await leave();
    const queue = await ask("queue?" + new URLSearchParams({ step: name }));
    ({ step, steps, rows } = queue);
    clear();
    slots = [];
    drawComments(queue.comments);
  } finally {
    drawSteps();
  }
  await applyFilter(number ?? rows.find(needsTutor)?.number);
}

async function applyFilter(wanted = shown?.row.number) {
  await leave();
  const text = $("search").value.trim().toLowerCase();
  const passes = (row) => FILTERS[$("filter").value](row) && row.label.toLowerCase().includes(text);
  listed = rows.filter(passes).map((row) => row.number);
  drawRows();
  if (listed.length) await show(listed.includes(wanted) ? wanted : listed[0]);
  else clear(say("nobody"));
}

function clear(message = "") {
  shown = null;
  $("form").hidden = true;
  $("answer").replaceChildren(element("p", message, "muted"));
  $("beside").replaceChildren();
}

async function show(number, typed) {
  shown = await ask("answer?" + new URLSearchParams({ step, number }));
  drawAnswer();
  $("points").value = (typed ?? shown).points;
  $("comment").value = (typed ?? shown).comment;
  shown.comment = typed ? shown.comment : $("comment").value; // A text area changes line ends.
  history.replaceState(null, "", "#" + new URLSearchParams({ step, number }));
  updateRow(shown.row);
  narrowComments("");
  if (document.activeElement !== $("search") && document.activeElement.tagName !== "SELECT") focusPoints();
}

// Moving

const needsTutor = (row) => row.state === "open" || row.state === "again";

async function go(number) {
  await leave();
  if (number !== undefined) await show(number);
  else if (!rows.some(needsTutor)) setStatus(say("step_done"));
}

const move = (by) => go(listed[listed.indexOf(shown?.row.number) + by]);

function moveToOpen() {
  const at = listed.indexOf(shown?.row.number);
  const others = [...listed.slice(at + 1), ...listed.slice(0, Math.max(at, 0))];
  return go(others.find((number) => needsTutor(rows[number])));
}

async function moveStep(by) {
  const other = steps[steps.findIndex((each) => each.name === step) + by];
  if (other) await openStep(other.name);
}

async function saveAndMove() {
  if (!shown) return;
  if (isDirty() || needsTutor(shown.row)) await store("mark");
  await move(1);
}

async function withdraw() {
  if (shown?.marked) await store("withdraw");
}

async function finish() {
  await leave();
  await ask("finish", {});
  shown = null;
  document.removeEventListener("keydown", onKey);
  for (const control of document.querySelectorAll("header select, header button")) control.disabled = true;
  document.querySelector("main").className = "finished";
  document.querySelector("main").replaceChildren(element("p", say("finished"), "notice good"), $("problem"));
}

// Drawing

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function drawAnswer() {
  const folded = $("exercise")?.open === false;
  const template = Object.assign(document.createElement("template"), { innerHTML: shown.html });
  const [middle, side] = template.content.children;
  $("answer").replaceChildren(...middle.childNodes);
  $("beside").replaceChildren(...side.childNodes);
  $("answer").scrollTop = 0;
  $("exercise").open = !folded;
  $("most").textContent = shown.most;
  $("withdraw").hidden = !shown.marked;
  $("form").hidden = false;
  const last = [...$("work").querySelectorAll("mark")].pop();
  if (last) $("work").scrollTop = last.offsetTop - $("work").clientHeight / 3;
  $("rows").querySelector("[aria-current]")?.removeAttribute("aria-current");
  $("row" + shown.row.number)?.setAttribute("aria-current", "true");
  keepInView($("row" + shown.row.number), $("rows"));
}

// scrollIntoView would move the whole page on a phone.
function keepInView(item, list) {
  if (!item) return;
  const inner = item.getBoundingClientRect();
  const outer = list.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) list.scrollTop += inner.top - outer.top - outer.height / 3;
}

function drawSteps() {
  const groups = new Map();
  for (const { name, exercise, open, again } of steps) {
    if (!groups.has(exercise)) groups.set(exercise, Object.assign(element("optgroup", ""), { label: exercise }));
    const counts = [open && say("count_open", { count: open }), again && say("count_again", { count: again })];
    groups.get(exercise).append(new Option([name, ...counts.filter(Boolean)].join(" · "), name));
  }
  $("step").replaceChildren(...groups.values());
  $("step").value = step;
  for (const option of $("filter").options) {
    option.textContent = `${say("filter_" + option.value)} (${rows.filter(FILTERS[option.value]).length})`;
  }
  const done = rows.length - rows.filter(needsTutor).length;
  Object.assign($("progress"), { max: rows.length || 1, value: done });
  $("left").textContent = say("progress", { done, all: rows.length });
}

function fillRow(button, row) {
  const sign = element("span", SIGNS[row.state], "sign");
  sign.setAttribute("aria-hidden", "true");
  const state = element("span", say("state_" + row.state), "visually-hidden");
  button.replaceChildren(sign, element("span", row.label, "label"), state, element("span", row.points));
  return Object.assign(button, { id: "row" + row.number, className: row.state, title: row.label, value: row.number });
}

function drawRows() {
  const items = document.createDocumentFragment();
  for (const number of listed) {
    const button = Object.assign(element("button", ""), { type: "button", tabIndex: -1 });
    items.appendChild(element("li", "")).append(fillRow(button, rows[number]));
  }
  $("rows").replaceChildren(items);
}

function updateRow(row) {
  rows[row.number] = row;
  if ($("row" + row.number)) fillRow($("row" + row.number), row);
  drawSteps();
}

function drawComments(used) {
  const same = (one) => (other) => one && other && one.comment === other.comment && one.points === other.points;
  slots = slots.map((slot) => used.find(same(slot)));
  for (const fresh of used.filter((each) => !slots.includes(each))) {
    slots[slots.includes(undefined) ? slots.indexOf(undefined) : slots.length] = fresh;
  }
  $("comments").replaceChildren(...slots.flatMap((slot, at) => (slot ? [commentItem(slot, at)] : [])));
}

function commentItem({ comment, points, count }, at) {
  const button = Object.assign(element("button", ""), { type: "button", value: at, title: comment });
  const times = element("span", `${count}×`, "muted");
  button.append(element("kbd", COMMENT_KEYS[at] ?? ""), element("b", points), element("span", comment, "label"), times);
  const item = element("li", "");
  item.append(button);
  return item;
}

function narrowComments(text) {
  for (const item of $("comments").children) {
    item.hidden = !item.firstChild.title.toLowerCase().includes(text.trim().toLowerCase());
  }
}

function setStatus(text, className = "") {
  Object.assign($("status"), { textContent: text, className });
}

// Typing

function focusPoints() {
  // On a touch screen this would raise the keyboard over the answer.
  if (matchMedia("(pointer: coarse)").matches) return;
  $("points").focus({ preventScroll: true });
  $("points").select();
}

function noteEdit() {
  setStatus(isDirty() ? say("unsaved") : "", "unsaved");
}

function fill(mark) {
  if (!shown || !mark) return;
  $("points").value = mark.points;
  $("comment").value = mark.comment ?? $("comment").value;
  focusPoints();
  noteEdit();
}

function discard() {
  fill(shown);
  $("problem").hidden = true;
}

const SHORTCUTS = {
  Enter: () => act(saveAndMove),
  j: () => act(() => move(1)),
  k: () => act(() => move(-1)),
  ArrowDown: () => act(() => move(1)),
  ArrowUp: () => act(() => move(-1)),
  n: () => act(moveToOpen),
  h: () => act(() => moveStep(-1)),
  l: () => act(() => moveStep(1)),
  U: () => act(withdraw),
  m: () => fill(shown && { points: shown.most }),
  c: () => $("comment").focus(),
  o: () => $("search").focus(),
  "?": () => $("keys").showModal(),
  Escape: discard,
  ...Object.fromEntries([...COMMENT_KEYS].map((key, at) => [key, () => fill(slots[at])])),
};

// What a key does where the focus is; nothing if it is the browser's to handle.
function shortcut({ key, shiftKey }) {
  const focused = document.activeElement;
  if (focused === $("comment")) {
    return key === "Escape" ? focusPoints : key === "Enter" && !shiftKey ? SHORTCUTS.Enter : null;
  }
  if (focused === $("search") || focused.tagName === "SELECT") {
    return key === "Enter" || key === "Escape" ? focusPoints : null;
  }
  if (focused === $("points")) return SHORTCUTS[key];
  if (key.startsWith("Arrow") || (key === "Enter" && focused.matches("button, summary, a"))) return null;
  return /^\d$/.test(key) ? () => (focusPoints(), type(key)) : SHORTCUTS[key];
}

function type(text) {
  const field = document.activeElement;
  if (!field.setRangeText) return;
  const erased = text === "" && field.selectionStart === field.selectionEnd ? 1 : 0;
  field.setRangeText(text, Math.max(0, field.selectionStart - erased), field.selectionEnd, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function replay(event) {
  const action = shortcut(event);
  const text = { Enter: "\n", Backspace: "" }[event.key] ?? event.key;
  if (action) action();
  else if (text.length <= 1) type(text);
}

function onKey(event) {
  const altGraph = event.getModifierState("AltGraph");
  if ($("keys").open || event.isComposing || (!altGraph && (event.ctrlKey || event.metaKey || event.altKey))) return;
  if (document.activeElement === $("search") && !shortcut(event)) return;
  if (busy && event.key !== "Tab") {
    // A held key must not run on after it is let go.
    if (!event.repeat) waiting.push(event);
    event.preventDefault();
  } else if (shortcut(event)) {
    event.preventDefault();
    shortcut(event)();
  }
}

async function search() {
  let done;
  while (done !== $("search").value) {
    done = $("search").value;
    await applyFilter();
  }
}

function onButton(id, action) {
  $(id).addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (button && !busy) action(Number(button.value));
  });
}

document.addEventListener("keydown", onKey);
$("form").addEventListener("submit", (event) => (event.preventDefault(), act(saveAndMove)));
$("form").addEventListener("input", noteEdit);
$("comment").addEventListener("input", () => narrowComments($("comment").value));
$("step").addEventListener("change", () => act(() => openStep($("step").value).then(focusPoints)));
$("filter").addEventListener("change", () => act(() => applyFilter().then(focusPoints)));
$("search").addEventListener("input", () => act(search));
onButton("rows", (number) => act(() => go(number)));
onButton("comments", (at) => fill(slots[at]));
onButton("previous", SHORTCUTS.k);
onButton("next", SHORTCUTS.j);
onButton("withdraw", SHORTCUTS.U);
onButton("help", SHORTCUTS["?"]);
onButton("close", () => $("keys").close());
onButton("finish", () => act(finish));
addEventListener("beforeunload", (event) => isDirty() && event.preventDefault());

const place = new URLSearchParams(location.hash.slice(1));
act(() => openStep(place.get("step") ?? "", place.has("number") ? Number(place.get("number")) : undefined));
