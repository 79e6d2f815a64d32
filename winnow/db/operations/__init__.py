"""Queues and bookkeeping of the running bot."""
