result: "Antwort:"
