"""Features, and the models that score a post from them."""
