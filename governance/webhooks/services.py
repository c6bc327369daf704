from governance import encryption
from governance.models import ChatBot, ChatService
from governance.webhooks.base import Service, ServiceError
from governance.webhooks.slack import Slack
from governance.webhooks.telegram import Telegram

SERVICES: dict[str, type[Service]] = {ChatService.SLACK: Slack, ChatService.TELEGRAM: Telegram}


def token_of(bot: ChatBot) -> str:
    try:
        return encryption.decrypt(bot.encrypted_token)
    except encryption.Undecryptable as error:
        raise ServiceError(str(error)) from error
