"""Private. A simulated class."""
