"""Every error as an RFC 9457 problem document."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from django.http import HttpResponse, JsonResponse
from rest_framework import exceptions, serializers

from governance.access.keys import NoValidKey
from governance.errors import Refusal


class ProblemSerializer(serializers.Serializer[Any]):
    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    detail = serializers.CharField()
    code = serializers.CharField(help_text="Stable, for programs to act on.")
    errors = serializers.DictField(  # type: ignore[assignment]
        child=serializers.ListField(child=serializers.CharField()),
        required=False,
        help_text="What is wrong, by field.",
    )


def problem(
    status: int, code: str, detail: str, errors: dict[str, list[str]] | None = None
) -> JsonResponse:
    document: dict[str, Any] = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail,
        "code": code,
    }
    if errors:
        document["errors"] = errors
    return JsonResponse(document, status=status, content_type="application/problem+json")


def of_refusal(refusal: Refusal) -> JsonResponse:
    errors = {refusal.field: [refusal.message]} if refusal.field else None
    response = problem(refusal.status, refusal.code, refusal.message, errors)
    if isinstance(refusal, NoValidKey):
        response["WWW-Authenticate"] = "Bearer"
    if refusal.retry_after:
        response["Retry-After"] = refusal.retry_after
    return response


def handle(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    if isinstance(error, Refusal):
        return of_refusal(error)
    if isinstance(error, exceptions.ValidationError) and isinstance(error.detail, dict):
        errors = {str(field): list(_messages(found)) for field, found in error.detail.items()}
        detail = " ".join(
            field + ("" if first.startswith("[") else ": ") + first
            for field, (first, *_) in errors.items()
        )
        return problem(400, "invalid", detail, errors)
    if isinstance(error, exceptions.UnsupportedMediaType):
        return problem(415, "not_json", "Send JSON, with “Content-Type: application/json”.")
    if isinstance(error, exceptions.APIException):
        return problem(error.status_code, error.default_code, " ".join(_messages(error.detail)))
    return None


def _messages(detail: Any, place: str = "") -> Iterator[str]:
    """Give each message. One about a part of a field starts with its place, as in "[3].role"."""
    if isinstance(detail, dict):
        for name, part in detail.items():
            yield from _messages(
                part, place + (f"[{name}]" if isinstance(name, int) else f".{name}")
            )
    elif isinstance(detail, list):
        for part in detail:
            yield from _messages(part, place)
    else:
        yield f"{place}: {detail}" if place else str(detail)
