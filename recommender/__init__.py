"""What to show each reader."""
