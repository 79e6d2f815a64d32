"""From what a reader typed to how well each post fits it."""
