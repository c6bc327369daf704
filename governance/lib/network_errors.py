"""Why a connection failed, in words for a person."""

import errno
import re
import socket
import ssl

_BY_TYPE: dict[type[BaseException], str] = {
    ssl.SSLCertVerificationError: "the server's certificate isn't valid for that address",
    ssl.SSLError: "the server doesn't take secure (https) connections there",
    socket.gaierror: "its name couldn't be looked up",
    ConnectionRefusedError: "the server refused the connection",
    ConnectionError: "the server closed the connection",
    TimeoutError: "the server took too long to answer",
}
_NO_ROUTE = (errno.EHOSTUNREACH, errno.ENETUNREACH)
_NUMBER = re.compile(r"\[Errno -?\d+\] ")


def cause_of(error: BaseException) -> str:
    """Return a clause with no full stop. Libraries wrap the system's error, so look beneath."""
    inner: BaseException | None = error
    while inner:
        if getattr(inner, "errno", None) in _NO_ROUTE:
            return "there is no route to the server"
        if known := [words for kind, words in _BY_TYPE.items() if isinstance(inner, kind)]:
            return known[0]
        inner = inner.__cause__ or inner.__context__
    said = _NUMBER.sub("", str(error).partition("\n")[0])
    return said[:200].rstrip(".") or "the connection was lost"
