"""Private. Sheets, worked solutions and reports."""
