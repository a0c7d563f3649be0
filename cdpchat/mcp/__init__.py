"""The MCP tools, and serving them over standard input and output."""
