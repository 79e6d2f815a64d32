"""Finding posts again."""
