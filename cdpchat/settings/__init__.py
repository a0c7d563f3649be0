"""What the user has configured: directories, `config.toml` and site files. All of it blocks."""
