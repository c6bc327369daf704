import pytest

from governance.errors import Refusal


def refusal(read, *arguments):
    """The code and the message, as one string."""
    with pytest.raises(Refusal) as caught:
        read(*arguments)
    return f"{caught.value.code}: {caught.value.message}"
