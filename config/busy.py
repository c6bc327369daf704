"""Answers a request that gave up waiting with a 429, and not as a fault of the server's."""

import logging

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from governance import locks, outages
from governance.admin.views import errors
from governance.errors import Busy

logger = logging.getLogger(__name__)


class AnswerWhenBusy(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Busy):
            return errors.of_refusal(request.path, error)
        if locks.timed_out(error):
            logger.warning("A request gave up waiting for a lock")
            return errors.of_refusal(request.path, outages.described(error))
        return None
