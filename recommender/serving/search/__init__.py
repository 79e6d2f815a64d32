"""Search over every stored post."""
