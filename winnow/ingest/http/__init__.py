"""Fetching: politely, within limits, and never from a private network unless allowed."""
