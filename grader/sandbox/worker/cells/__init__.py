"""A cell as statements, and the names that they read and change."""
