"""A multiple-choice step."""
