"""Training the rankers, and the gate that decides whether they serve."""

FEWEST_ANSWERS = 500
"""With fewer, the untrained ranker stays and nothing is tried."""
