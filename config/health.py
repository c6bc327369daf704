from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from memory import sql


@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    """Saves depend on the database alone, so that is all that readiness asks about."""
    try:
        sql.rows("SELECT 1 FROM memory_company LIMIT 1")
    except DatabaseError:
        return JsonResponse({"status": "The database isn't ready."}, status=503)
    return JsonResponse({"status": "ok"})
