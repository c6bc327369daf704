"""A web address, as people type one."""

import re
from typing import Any

from django import forms

# A name with a dot or a port, where a scheme would otherwise stand.
_BARE_HOST = re.compile(r"[\w-]+(?:(?:\.[\w-]+)+(?::\d+)?|:\d+)(?:[/?#]|$)")


class Address(forms.CharField):
    """Reads `example.com/terms` as `https://example.com/terms`. Anything else is left as typed."""

    widget = forms.TextInput(attrs={"inputmode": "url", "autocapitalize": "off"})

    def to_python(self, value: Any) -> str:
        typed = super().to_python(value) or ""
        return f"https://{typed}" if _BARE_HOST.match(typed) else typed
