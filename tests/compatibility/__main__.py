"""`make schema`: records what is new in the API and the other promised names."""

import os
import sys
import tempfile

import django

from tests.running import OPERATOR_SETTINGS

with tempfile.TemporaryDirectory() as home:
    for name in [name for name in os.environ if name.startswith(OPERATOR_SETTINGS)]:
        del os.environ[name]
    os.environ.update(MINUTEBOOK_HOME=home, DJANGO_SETTINGS_MODULE="config.settings")
    django.setup()

    from tests.compatibility import snapshots

    if broken := snapshots.rewrite():
        sys.exit("\n  ".join(["Nothing was written, as these could break a program:", *broken]))
