"""The stages that choose a card, and the line that runs them."""
