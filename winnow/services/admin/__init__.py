"""What only an admin can do. The caller checks that it is one who asks."""
