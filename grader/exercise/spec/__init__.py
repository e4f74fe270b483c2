"""Private. Strict loading of exercise files."""
