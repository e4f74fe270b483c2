"""A sheet as quiz questions, in no particular system's format."""
