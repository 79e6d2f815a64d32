"""Languages, digests and quiet hours."""
