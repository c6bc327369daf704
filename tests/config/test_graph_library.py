import hashlib
from pathlib import Path

from django.contrib.staticfiles import finders

# Of dist/vis-network.min.js in vis-network 10.1.2, as its makers publish it on npm.
PUBLISHED = "698995da3951a8f0e7f960e3ab5e20c550179d8ec79ec124959c7b1fd77b7b4a"


def test_the_graphs_library_is_as_its_makers_published_it():
    """It comes in a third party's package, and runs with an admin's sign-in."""
    served = Path(finders.find("vis-network/vis-network.min.js"))

    assert hashlib.sha256(served.read_bytes()).hexdigest() == PUBLISHED
