"""What every reader can do."""
