"""Measuring rankers on recorded and simulated readers."""
