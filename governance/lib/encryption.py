"""Secrets that must be used again are encrypted. Those only compared are hashed."""

import base64
import hashlib

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings


class Undecryptable(Exception):
    pass


def encrypt(secret: str, *, key: str = "") -> str:
    return _fernet(key).encrypt(secret.encode()).decode() if secret else ""


def decrypt(stored: str, *, key: str = "") -> str:
    try:
        return _fernet(key).decrypt(stored).decode() if stored else ""
    except InvalidToken as error:
        raise Undecryptable(
            "A stored secret can't be read, because this install's encryption key has changed. "
            "Enter the secret again."
        ) from error


def reencrypted(stored: str, old_key: str) -> str | None:
    """With this install's key. None if it wasn't encrypted with the old one."""
    try:
        return _fernet().encrypt(_fernet(old_key).decrypt(stored)).decode()
    except InvalidToken:
        return None


def digest(token: str) -> str:
    """Tokens are long and random, so a fast hash is as safe as a slow one."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _fernet(secret: str = "") -> Fernet:
    key = hashlib.sha256((secret or settings.MINUTEBOOK_ENCRYPTION_KEY).encode()).digest()
    return Fernet(base64.urlsafe_b64encode(key))
