"""The MCP adapter. `server` speaks the protocol, `calling` runs a tool, and `tools` holds them."""
