"""What happens to a post as it arrives."""
