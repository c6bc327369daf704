"""Ready ways to connect an agent. None holds a key, so that each is safe to paste into a file."""

import json
from typing import NamedTuple

from django.conf import settings


class Snippet(NamedTuple):
    name: str
    hint: str
    code: str


_INSTALL = "In a checkout of Minutebook, run pip install"
_PYTHON = """\
from minutebook_client import Minutebook

with Minutebook(URL) as client, client.open_session(work="Answer the mail") as session:
    print(session.context.instructions)
    print(session.context.information)
    session.save_note("Returns go to bay 4.")
    session.report_outside_content("an email from a customer")"""
_LANGGRAPH = """\
from langchain.agents import create_agent
from minutebook_client import Minutebook
from minutebook_client.langgraph import MinutebookMiddleware, MinutebookStore

client = Minutebook(URL)
agent = create_agent(
    model, tools=tools, middleware=[MinutebookMiddleware(client)], store=MinutebookStore(client)
)
agent.invoke({"messages": [{"role": "user", "content": "Answer the mail"}]})"""
_AGENTS_SDK = """\
from agents import Agent, RunConfig, Runner
from minutebook_client import Minutebook
from minutebook_client.openai_agents import Memory

with Minutebook(URL) as client, client.open_session(work="Answer the mail") as session:
    memory = Memory(session)
    agent = Agent("Clerk", model=model, tools=[*tools, *memory.tools])
    config = RunConfig(call_model_input_filter=memory.filter)
    Runner.run_sync(agent, "Answer the mail", hooks=memory.hooks, run_config=config)"""
_MEMORY_TOOL = """\
from minutebook_client import Minutebook
from minutebook_client.anthropic import MemoryTool

with Minutebook(URL) as client, client.open_session(work="Answer the mail") as session:
    memory = MemoryTool(session)
    said = filter(None, [session.context.information, "Answer the mail"])
    for message in claude.beta.messages.tool_runner(
        model=model,
        max_tokens=2000,
        system=f"You are a clerk.\\n\\n{session.context.instructions}",
        messages=[{"role": "user", "content": text} for text in said],
        tools=[memory, *tools],
    ):
        memory.watch(message)"""


def for_this_install() -> list[Snippet]:
    url = settings.MINUTEBOOK_URL
    server = {"type": "http", "url": f"{url}/mcp", "headers": {"Authorization": "Bearer KEY"}}

    def python(name: str, extra: str, code: str) -> Snippet:
        hint = f'{_INSTALL} "./client{extra}", and put the key in MINUTEBOOK_KEY.'
        return Snippet(name, hint, code.replace("(URL)", f"({json.dumps(url)})"))

    return [
        Snippet(
            "Claude Code",
            f"{_INSTALL} ./client. This asks for the key, and shows what it will change.",
            f"minutebook-client connect claude-code --url {url}",
        ),
        Snippet(
            "Any MCP host",
            "Put the key in place of KEY. Nothing watches what such a model reads, so what it "
            "saves is “Not checked”.",
            json.dumps({"mcpServers": {"minutebook": server}}, indent=2),
        ),
        python("Python", "", _PYTHON),
        python("LangGraph", "[langgraph]", _LANGGRAPH),
        python("OpenAI Agents SDK", "[agents]", _AGENTS_SDK),
        python("Anthropic's memory tool", "[anthropic]", _MEMORY_TOOL),
    ]
