"""Texts, buttons and screens that several features share."""
