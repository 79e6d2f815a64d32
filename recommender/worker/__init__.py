"""The recommender on top of the database."""
