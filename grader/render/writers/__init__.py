"""A document tree as HTML, Markdown, plain text and Typst."""
