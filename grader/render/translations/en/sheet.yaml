result: "Answer:"
