"""The Recommender over HTTP."""
