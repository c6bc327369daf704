"""Anthropic's memory tool, kept in the agent's documents."""

from minutebook_client.anthropic.tool import AsyncMemoryTool, MemoryTool

__all__ = ["AsyncMemoryTool", "MemoryTool"]
