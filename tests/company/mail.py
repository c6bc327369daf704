"""The install's mail server, as real SMTP on loopback."""

import asyncio
import re
import socket
import threading
from email import message_from_bytes, policy

import pytest
from aiosmtpd.smtp import SMTP


class Mailbox(list):
    answer = "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = message_from_bytes(envelope.content, policy=policy.default)
        message.recipients = envelope.rcpt_tos
        self.append(message)
        return self.answer

    @property
    def recipients(self):
        return sorted(address for message in self for address in message.recipients)

    def to(self, address):
        (message,) = [message for message in self if address in message.recipients]
        return message


def links_in(message):
    return re.findall(r"http://\S+", message.get_content())


def _send_to(settings, listener):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = listener.getsockname()


@pytest.fixture
def mailbox(settings):
    received, loop = Mailbox(), asyncio.new_event_loop()
    listener = socket.create_server(("127.0.0.1", 0))
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    starting = loop.create_server(
        lambda: SMTP(received, hostname="localhost", loop=loop), sock=listener
    )
    server = asyncio.run_coroutine_threadsafe(starting, loop).result()
    _send_to(settings, listener)
    yield received
    loop.call_soon_threadsafe(server.close)
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def dead_mail_server(settings):
    """A port of our own, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        _send_to(settings, held)
        yield
