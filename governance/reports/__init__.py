"""Read-only views across many items, for pages and routes alike."""
