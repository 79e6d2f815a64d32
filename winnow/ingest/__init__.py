"""An address or a file in, clean posts out."""
