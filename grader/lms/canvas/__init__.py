"""Canvas: the download and gradebook, and what goes back."""
