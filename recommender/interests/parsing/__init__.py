"""Splits typed text into interests and exclusions."""
