"""Typing interests, and listing them."""
