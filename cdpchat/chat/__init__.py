"""The client, and the life of a turn."""
