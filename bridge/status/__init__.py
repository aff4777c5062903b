"""What an admin sees of the running daemon."""
