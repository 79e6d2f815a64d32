"""What runs on a schedule, and the imports and exports that share its code."""
