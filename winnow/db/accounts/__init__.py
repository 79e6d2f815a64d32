"""Readers, their access, and the things that only they have."""
