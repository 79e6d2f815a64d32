"""The neural networks, which are trained on all readers' answers."""
