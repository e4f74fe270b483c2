"""Moodle: the download and grading worksheet, and what goes back."""
