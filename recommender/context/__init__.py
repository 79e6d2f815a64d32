"""What a stage of the pipeline may read of one request."""
