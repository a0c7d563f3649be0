"""What outlasts a process: sessions, turns and the log. It holds metadata only.

These functions do blocking I/O, so call them in a thread.
"""
