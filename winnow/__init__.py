"""Everything below Telegram and beside the ranking, and the command line that starts it all."""
