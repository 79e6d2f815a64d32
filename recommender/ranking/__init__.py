"""The feed as a list of stages."""
