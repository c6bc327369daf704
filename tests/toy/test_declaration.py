import subprocess
import sys

from tests.running import PATIENCE, ROOT


def test_a_new_type_gets_everything_from_its_declaration():
    """In a process of its own, as types are declared once, while Django starts."""
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "--ds=tests.toy.settings",
        "tests/toy/checks.py",
    ]

    ran = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=5 * PATIENCE)

    assert ran.returncode == 0, ran.stdout + ran.stderr
