"""Where Slack and Telegram deliver. Slack waits three seconds, so all the work is left to a job."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from governance.actions.company import chat_messages
from governance.chat_services.base import Challenge
from governance.chat_services.services import SERVICES
from governance.errors import Conflict, Forbidden, Refusal
from governance.lib import encryption
from governance.models import ChatBot


@csrf_exempt
@require_POST
def receive(request: HttpRequest, service: str, company_id: UUID) -> HttpResponse:
    try:
        bot = _verified(request, service, company_id)
        found = SERVICES[service].read(bot, request.body)
    except Refusal as refusal:
        return JsonResponse({"detail": refusal.message}, status=refusal.status)
    chat_messages.heard_from(bot)
    if isinstance(found, Challenge):
        return JsonResponse({"challenge": found.words})
    if found:
        chat_messages.receive(bot, found)
    return JsonResponse({})


def _verified(request: HttpRequest, service: str, company_id: UUID) -> ChatBot:
    """A stranger gets the same answer whether or not the company has a bot."""
    bot = ChatBot.objects.filter(company_id=company_id, service=service).first()
    if bot and request.content_type == "application/json":
        try:
            secret = encryption.decrypt(bot.encrypted_secret)
        except encryption.Undecryptable as error:
            raise Conflict(str(error)) from error
        if SERVICES[service].is_genuine(secret, request.headers, request.body):
            return bot
    raise Forbidden("This request isn't signed for a bot that is connected here.")
