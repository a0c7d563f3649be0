"""Streams that a site file describes, with no code of their own."""
