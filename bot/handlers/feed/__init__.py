"""Cards, and the ways to answer them."""
