"""An author's texts and a student's values, as a tree that the writers turn into each format."""
