"""Sources, their posts, and the posts' vectors."""
