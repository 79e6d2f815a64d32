"""New interests to offer a reader."""
