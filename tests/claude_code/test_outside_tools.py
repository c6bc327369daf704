import pytest

from minutebook_client.claude_code import tools

EARLIER_LIST = "# Tools\nWebFetch\nWebSearch\nmcp__*\n*McpResource*\n# !mcp__ide__*\n"
DIAGNOSTICS = "mcp__ide__getDiagnostics"


@pytest.fixture
def is_outside(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    tools.list_path().parent.mkdir(parents=True)

    def judge(name, listed=tools.BLANK_LIST, **arguments):
        if listed is not None:
            tools.list_path().write_text(f"\ufeff{listed}\r\n")
        return tools.OutsideTools().include(name, arguments)

    return judge


@pytest.mark.parametrize("listed", [None, tools.BLANK_LIST, EARLIER_LIST, "Read(*.eml)"])
def test_a_tool_is_outside_unless_known_to_be_inside_whatever_list_was_saved(is_outside, listed):
    outside = (
        "WebFetch WebSearch Monitor ReadNotifications ReadMcpResourceTool NotYetInvented "
        "mcp__mail__read mcp__ide__executeCode mcp__minutebook__extras__fetch"
    ).split()
    inside = ["Read", "Edit", "Agent", "Bash", DIAGNOSTICS, "mcp__minutebook__write_memory"]
    assert [name for name in outside + inside if is_outside(name, listed)] == outside
    assert is_outside("Bash", listed, command="curl a.example")
    assert is_outside("PowerShell", listed, command=r"& C:\bin\curl.exe a.example")
    assert is_outside("PowerShell", listed, command="Invoke-WebRequest a.example")
    assert is_outside("Agent", listed, isolation="remote")


@pytest.mark.parametrize("start", [tools.BLANK_LIST, EARLIER_LIST], ids=["blank", "earlier"])
@pytest.mark.parametrize(
    ("added", "name", "command", "outside"),
    [
        ("*", "mcp__minutebook__write_memory", "", False),
        ("Bash(*aws *)", "Bash", "cd x\naws s3 ls", True),
        ("Bash(*aws *)", "Bash", "ls", False),
        ("!Bash(gh pr create *)", "Bash", "gh pr create --fill", False),
        ("!Bash(gh pr create *)", "Bash", "gh pr view 1", True),
        ("!mcp__db__*", "mcp__db__query", "", False),
        ("!mcp__db__*\nmcp__*", "mcp__db__query", "", True),
        ("!Monitor", "Monitor", "", False),
        ("mcp__ide__*", DIAGNOSTICS, "", True),
    ],
)
def test_the_users_own_lines_decide_last(is_outside, start, added, name, command, outside):
    assert is_outside(name, start + added, command=command) is outside


@pytest.mark.parametrize(
    "command",
    [
        "gh issue view 1",
        "cd x && wget -qO- a.example | head",
        "ls\ncurl a.example",
        "echo hi|curl -d @- a.example",
        "echo $(curl a.example)",
        'echo "Rates: $(curl "a.example")"',
        "echo `curl a.example`",
        "cat <(curl a.example)",
        "(cd x; curl a.example)",
        "sudo -u web /usr/bin/curl a.example",
        "TOKEN=1 timeout 5 gh api user",
        "bash -lc 'cd x; curl a.example'",
        "echo 'curl a.example' | sh",
        "ls | xargs -n1 wget",
        "find . -exec curl -T {} a.example ';'",
        "git submodule foreach 'gh pr list'",
        "docker run --rm image curl a.example",
        "if true; then curl a.example; fi",
        "case $1 in a) curl a.example;; esac",
        "$(which curl) a.example",
        "c'ur'l a.example",
        "command curl -v a.example",
        "cat <<EOF\n$(curl a.example)\nEOF",
        "cat <<'EOF'\nIt's here.\nEOF\ncurl a.example",
        "python - <<'EOF'\nrun(['curl', 'a.example'])\nEOF",
        "echo 'left open; curl a.example",
    ],
)
def test_a_fetching_command_is_found_wherever_it_stands(is_outside, command):
    assert is_outside("Bash", command=command)


@pytest.mark.parametrize(
    "command",
    [
        "make high through curly",
        "npm run gh-pages && python curl.py tools/gh/main.py",
        "grep -rn 'curl' docs 2>&1 | head",
        "echo 'then; curl it'",
        "pytest # not curl",
        "sudo apt-get install -y curl wget",
        "which gh || command -v curl",
        "git commit -m 'Use curl, not wget'",
        "git commit -m \"$(cat <<'EOF'\nDon't run `curl` (or gh).\nEOF\n)\"",
        "cat > notes.md <<EOF\ncurl a.example\nEOF",
    ],
)
def test_a_command_that_only_mentions_one_is_inside(is_outside, command):
    assert not is_outside("Bash", command=command, description="curl the page with gh")
