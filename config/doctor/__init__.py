"""What `doctor` looks at. Each check gives findings, and changes nothing unless asked to mend."""

from collections.abc import Iterator

from config.doctor import consistency, install, services
from config.doctor.findings import Finding, Level


def examine(*, mend: bool) -> Iterator[tuple[str, Finding]]:
    yield from (("settings", finding) for finding in install.of_settings())
    database = list(install.of_database())
    yield from (("database", finding) for finding in database)
    # The rest would only fail for the same reason.
    if database[0].level != Level.OK:
        return
    for area, findings in (
        ("secrets", install.of_secrets()),
        ("workers", services.of_workers()),
        ("models", services.of_models()),
        ("memory", consistency.of_memory(mend=mend)),
    ):
        yield from ((area, finding) for finding in findings)
