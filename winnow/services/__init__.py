"""What a reader or an admin can do, each with its transaction. Nothing here knows Telegram."""
