"""The Postgres that Winnow runs itself when it is given no other."""
