import subprocess
import sys

import pytest

from governance.rules.erasure.places import PLACES
from ingestion.transfer.sections import MESSAGE_FIELDS, SECTION
from memory import item_types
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


@pytest.mark.parametrize("of", item_types.ALL.values(), ids=item_types.ALL)
def test_every_worded_field_is_archived_and_searched_by_erasing(of):
    archived = MESSAGE_FIELDS if of is item_types.MESSAGE else SECTION[of.address].fields
    # A document's text is searched as its paragraphs.
    searched = (*PLACES[of.name].columns, *(["text"] if of is item_types.DOCUMENT else []))

    assert set(of.worded) <= set(archived) & set(searched)
