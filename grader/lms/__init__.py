"""Private. Moodle, Canvas and ILIAS."""
