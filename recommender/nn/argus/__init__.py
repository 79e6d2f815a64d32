"""ARGUS, a transformer over a reader's history."""
