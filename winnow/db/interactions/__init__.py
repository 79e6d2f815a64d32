"""What readers were shown and what they did, and counts of both."""
