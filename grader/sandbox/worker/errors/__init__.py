"""What went wrong in student code, and why."""
