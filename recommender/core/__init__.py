"""Arrays, caches, devices, the text encoder and stemming."""
