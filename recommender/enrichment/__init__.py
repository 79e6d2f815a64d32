"""What is worked out about a post when it arrives."""
