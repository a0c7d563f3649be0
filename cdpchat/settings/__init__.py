"""What the user has configured: directories, `config.toml` and site files.

These functions do blocking I/O, so call them in a thread.
"""
