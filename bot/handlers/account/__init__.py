"""Joining, leaving, and a reader's own data."""
