"""The first run: signing in, a desktop shortcut, and registration in MCP clients."""
