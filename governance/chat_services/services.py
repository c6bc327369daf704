from governance.chat_services.base import Service, ServiceError
from governance.chat_services.slack import Slack
from governance.chat_services.telegram import Telegram
from governance.lib import encryption
from governance.models import ChatBot, ChatService

SERVICES: dict[str, type[Service]] = {ChatService.SLACK: Slack, ChatService.TELEGRAM: Telegram}


def token_of(bot: ChatBot) -> str:
    try:
        return encryption.decrypt(bot.encrypted_token)
    except encryption.Undecryptable as error:
        raise ServiceError(str(error)) from error
