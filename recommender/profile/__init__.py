"""Models of one reader that are fitted to their ratings on each request."""
