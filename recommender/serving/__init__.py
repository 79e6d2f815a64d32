"""Answers the bot from the database's current state, in its process or in a worker."""
