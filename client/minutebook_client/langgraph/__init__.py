"""Minutebook for LangGraph: a store, and middleware for LangChain's `create_agent`."""

from minutebook_client.langgraph.items import StoredItem
from minutebook_client.langgraph.middleware import MinutebookMiddleware
from minutebook_client.langgraph.store import MinutebookStore

__all__ = ["MinutebookMiddleware", "MinutebookStore", "StoredItem"]
