"""Private. The tutors' marking page."""
