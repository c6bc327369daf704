from collections.abc import Callable
from typing import Any

from django.urls import URLPattern, path

from governance.admin.oversight.views import audit_log, erasing, receipts, takedowns, withdrawing
from memory import item_types

# Each type with a page, and the start of that page's address.
_ITEMS = {name: of.address for name, of in item_types.ALL.items() if of.address}
_WITHDRAWN_ALONE = {name: at for name, at in _ITEMS.items() if item_types.ALL[name].withdrawn_alone}


def _for_each(
    types: dict[str, str], end: str, view: Callable[..., Any], name: str
) -> list[URLPattern]:
    return [
        path(f"{start}/<uuid:id>/{end}/", view, {"type_name": one}, name=name.format(one))
        for one, start in types.items()
    ]


urlpatterns = [
    path("audit-log/", audit_log.log, name="audit_log"),
    *_for_each(_ITEMS, "readers", receipts.of_item, "{}_readers"),
    path("sessions/<uuid:id>/given/", receipts.of_session, name="session_given"),
    *_for_each(
        _WITHDRAWN_ALONE | {"session": "sessions", "import": "imports"},
        "withdraw",
        withdrawing.withdraw,
        "withdraw_{}",
    ),
    path("reflections/<uuid:id>/roll-back/", withdrawing.roll_back, name="roll_back"),
    path("withdrawals/", withdrawing.batches, name="batches"),
    path("withdrawals/<uuid:id>/", withdrawing.batch, name="batch"),
    *_for_each(
        _ITEMS | {"session": "sessions", "feedback": "feedback"}, "erase", erasing.erase, "erase_{}"
    ),
    path("subjects/erase/", erasing.erase_subject, name="erase_subject"),
    path("subjects/export/", erasing.export_subject, name="export_subject"),
    path("takedowns/<uuid:id>/", takedowns.takedown, name="takedown"),
]
