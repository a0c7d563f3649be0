"""The MCP gateway and its bridges. Nothing here knows of browsers."""
