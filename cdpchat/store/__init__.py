"""What outlasts a process: sessions, turns and the log. Metadata only. All of it blocks."""
