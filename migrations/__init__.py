"""Alembic scripts. `storage.schema` runs them at every start."""
