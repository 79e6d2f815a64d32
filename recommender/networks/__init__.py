"""The models that learn by gradient descent. Importing any module here loads torch."""
