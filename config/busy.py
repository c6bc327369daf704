"""Answers a request that gave up waiting with a 429, and not as a fault of the server's."""

import logging

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from governance.admin.core import error_pages
from governance.errors import Busy
from governance.lib import locks, outages

logger = logging.getLogger(__name__)


class AnswerWhenBusy(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return refusal(request, error)


def refusal(request: HttpRequest, error: Exception) -> HttpResponse | None:
    if isinstance(error, Busy):
        return error_pages.of_refusal(request.path, error)
    if locks.timed_out(error):
        logger.warning("A request gave up waiting for a lock")
        return error_pages.of_refusal(request.path, outages.described(error))
    return None
