"""Muting words, sources and sites, and seeing what that hides."""
