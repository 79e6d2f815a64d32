"""Postgres: the tables, and queries by subject. A query takes its transaction from the caller."""
