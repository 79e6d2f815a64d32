"""What only admins can do."""
