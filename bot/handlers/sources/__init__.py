"""Adding, listing and removing sources."""
