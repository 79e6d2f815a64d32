"""What every update passes before its handler."""
