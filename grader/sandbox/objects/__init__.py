"""How values and objects cross the sandbox's boundary. Both ends are here."""
