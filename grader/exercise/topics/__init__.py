"""Private. Pure, textbook-named functions for exercises."""
