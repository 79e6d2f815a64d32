"""Bytes to posts in plain text."""
