"""What a sheet says, and its forms as notebook and module."""
