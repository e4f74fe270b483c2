"""Private. Thin commands, one module each."""
