"""Posts and events folded into what ranking needs. Serving and evaluation share it."""
