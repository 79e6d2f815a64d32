"""Posts and events reduced to what ranking needs. Serving and evaluation share it."""
