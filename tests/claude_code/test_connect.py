import io
import json
import os
import re
import sys

import pytest

from minutebook_client import cli
from minutebook_client.claude_code import Trouble
from minutebook_client.claude_code.api import Api
from tests.claude_code.desk import CLIENT
from tests.loopback import LoopbackServer
from tests.running import MANAGE, ROOT, free_port

KEY = "an-agents-secret"
THEIRS = (
    '\ufeff{\r\n\t"permissions": {"allow": ["Read", "caf\\u00e9"]},\r\n\r\n\t"size": 1.50,\r\n'
    '\t"hooks": {\r\n\t\t"Stop": [\r\n\t\t\t{"hooks": [{"type": "command", "command": "bell"}]}'
    "\r\n\t\t]\r\n\t}\r\n}"
).encode()


@pytest.fixture(scope="module")
def any_key_works():
    caller = {"company": "acme", "agent": "support"}
    projects = {"results": [{"slug": "webshop"}], "next": None}
    reply = json.dumps(caller | projects).encode()
    with LoopbackServer(lambda request: request.send(200, reply)) as server:
        yield server.url


@pytest.fixture
def connect(desk, any_key_works, monkeypatch, capsys):
    """In this process, for speed. It gives all that was printed."""
    for name in list(os.environ):
        if name.startswith(("XDG_", "CLAUDE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(desk.home))
    monkeypatch.setenv("MINUTEBOOK_URL", any_key_works)
    monkeypatch.setenv("MINUTEBOOK_KEY", KEY)
    monkeypatch.chdir(desk.folder)
    desk.settings.parent.mkdir()

    def run(*options, typed="y\n"):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        try:
            cli.main(["connect", "claude-code", *options])
        except SystemExit as stopped:
            print(f"Failed: {stopped}")
        return capsys.readouterr().out

    return run


def test_it_keeps_the_users_text_is_the_same_twice_and_is_undone_to_the_byte(desk, connect):
    desk.settings.write_bytes(THEIRS)
    before = desk.files()
    shown = connect()
    assert '+\t\t"SessionStart": [' in shown and KEY not in shown
    written = desk.settings.read_bytes()
    assert written.startswith(THEIRS[: THEIRS.index(b"\r\n\t\t]")])
    assert written.count(b"\n") == written.count(b"\r\n")
    after = desk.files()
    assert "Nothing to change" in connect() and desk.files() == after
    assert KEY not in connect("--undo") and desk.files() == before


@pytest.mark.parametrize("scope", ["user", "project", "local"])
def test_the_key_is_only_in_a_private_file_of_the_users(desk, connect, scope):
    connect("--scope", scope)
    [holder] = [path for path, content in desk.files().items() if KEY.encode() in content]
    assert holder == desk.ours / "connections.json" and holder.stat().st_mode & 0o777 == 0o600
    names_this_machine = any(sys.executable.encode() in one for one in desk.files().values())
    assert names_this_machine == (scope != "project")
    connect("--scope", scope, "--undo")
    assert desk.files() == {}


def test_undo_leaves_later_edits_and_a_link_stays_a_link(desk, connect):
    (desk.home / "dotfile.json").write_text("{}")
    desk.settings.symlink_to(desk.home / "dotfile.json")
    connect()
    edited, bell = json.loads(desk.settings.read_text()), {"type": "command", "command": "bell"}
    edited["hooks"]["Stop"][0]["hooks"].append(bell)
    edited["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] = 5
    desk.settings.write_text(json.dumps(edited | {"model": "opus"}))
    (desk.ours / "outside-tools.txt").write_text("Bash")
    assert "Nothing to change" in connect()
    connect("--undo")
    left = {"hooks": {"Stop": [{"hooks": [bell]}]}, "model": "opus"}
    assert json.loads(desk.settings.read_text()) == left and desk.settings.is_symlink()
    assert (desk.ours / "outside-tools.txt").read_text() == "Bash"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".claude/settings.json", b'{"model": "opus",}'),
        (".claude/settings.json", b"[]"),
        (".claude/settings.json", b'{"hooks": {"Stop": {}}}'),
        (".claude/settings.json", b'{"a": 1, "a": 2}'),
        (".claude.json", b"\xff\xfe{"),
        (".claude.json", b'{"mcpServers": {"minutebook": {"type": "http"}}}'),
    ],
)
def test_a_file_that_cannot_be_edited_is_named_and_nothing_is_touched(desk, connect, name, content):
    (desk.home / name).write_bytes(content)
    assert re.search(f"Failed: .*{desk.home / name}.*Nothing was changed", connect())
    assert desk.files() == {desk.home / name: content}


def test_nothing_changes_without_a_yes_or_if_a_write_fails(desk, connect):
    assert "SessionStart" in connect("--dry-run", "--yes")
    assert "Failed" in connect(typed="\n") and "add --yes" in connect(typed="")
    assert "didn't answer" in connect("--url", f"http://127.0.0.1:{free_port()}")
    assert "should look like" in connect("--url", "memory.example")
    assert desk.files() == {}
    (desk.folder / ".claude").write_text("A file where a folder should be.")
    assert "can't be written" in connect("--scope=local")
    assert list(desk.files()) == [desk.folder / ".claude"]


def test_a_reply_in_chunks_is_read_and_a_redirect_is_not_followed():
    def respond(request):
        chunks = b'Transfer-Encoding: chunked\r\n\r\n4\r\n{"a"\r\n3\r\n:1}\r\n0\r\n\r\n'
        moved = b"HTTP/1.1 301 Moved\r\nLocation: /api/v1/me\r\n\r\n"
        request.wfile.write(b"HTTP/1.1 200 OK\r\n" + chunks if "me" in request.path else moved)

    with LoopbackServer(respond) as server:
        api = Api({"url": server.url, "key": KEY}, timeout=60)
        assert api.get("me") == {"a": 1}
        with pytest.raises(Trouble, match="answered 301"):
            api.get("status")


@pytest.mark.django_db(transaction=True)
def test_only_an_agents_key_and_a_real_project_will_do(acme, url, desk, connect):
    assert "isn't an agent's key" in connect("--url", url, "--key", acme.admin.api.key)
    assert "Failed: Minutebook refused" in connect("--url", url, "--key", "wrong")
    assert re.search(
        "Failed: There is no project.*webshop",
        connect("--url", url, "--key", acme.support.key, "--project=no such"),
    )
    assert desk.files() == {}


def test_the_commands_in_the_docs_run(desk, any_key_works):
    page = (ROOT / "docs/claude-code.md").read_text()
    commands = re.findall(r"^minutebook(-client)? (connect [^#\n]*)", page, re.MULTILINE)
    assert len(commands) >= 4
    for of_client, command in commands:
        words = command.replace("https://memory.example.com", any_key_works).split()
        done = desk.run([*(CLIENT if of_client else MANAGE), *words], "y\n", MINUTEBOOK_KEY=KEY)
        assert done.returncode == 0 and "\n@@ " in done.stdout, done.stderr
    # Nor did the server's command make itself a home.
    assert desk.files() == {}
