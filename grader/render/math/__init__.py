"""LaTeX formulas as MathML, Typst and plain text."""
