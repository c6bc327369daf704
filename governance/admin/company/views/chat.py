"""Connecting Slack and Telegram, and linking one's own account to them."""

import json
from collections.abc import Callable
from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from governance.access.roles import Can
from governance.actions.company import chat_bots, chat_links
from governance.admin.core.fields import Form
from governance.admin.core.visit import Visit, button, page
from governance.chat_services import base
from governance.chat_services.slack import manifest
from governance.models import ChatBot, ChatService


def _secret(label: str, where: str) -> forms.CharField:
    return forms.CharField(
        label=label,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text=f"{where} It is stored encrypted, and isn't shown again.",
    )


class SlackForm(Form):
    token = _secret("Bot token", "Under OAuth & Permissions.")
    signing_secret = _secret("Signing secret", "Under Basic Information.")


class TelegramForm(Form):
    token = _secret("Bot token", "From @BotFather.")


@page(Can.MANAGE_COMPANY)
def slack(visit: Visit) -> HttpResponse:
    address = base.address(ChatService.SLACK, visit.actor.company.id)
    written = json.dumps(manifest(address), indent=2)
    return _connect(visit, ChatService.SLACK, SlackForm, chat_bots.connect_slack, manifest=written)


@page(Can.MANAGE_COMPANY)
def telegram(visit: Visit) -> HttpResponse:
    return _connect(visit, ChatService.TELEGRAM, TelegramForm, chat_bots.connect_telegram)


@button(Can.MANAGE_COMPANY)
def disconnect(visit: Visit, service: str) -> HttpResponse:
    if trouble := chat_bots.disconnect(actor=visit.actor, service=service):
        said = f"It is disconnected here, but Telegram may go on trying to deliver. {trouble}"
        visit.say(said, level=messages.WARNING)
        return redirect(f"admin:{service}")
    return visit.done("It is disconnected, and everyone's links have ended.", f"admin:{service}")


@page(Can.READ)
def links(visit: Visit) -> HttpResponse:
    code = ""
    if visit.posted:
        with visit.saying_conflicts():
            code = chat_links.issue_code(actor=visit.actor)
    theirs = {link.bot_id: link for link in chat_links.links(visit.actor)}
    bots = [(bot, theirs.get(bot.id)) for bot in chat_bots.bots(visit.actor)]
    render = visit.render_secret if code else visit.render
    return render("company/chat_links.html", bots=bots, code=code, minutes=chat_links.CODE_MINUTES)


@button(Can.READ)
def remove_link(visit: Visit, id: UUID) -> HttpResponse:
    chat_links.remove(actor=visit.actor, link_id=id)
    return visit.done("The link was removed.", "admin:chat_links")


def _connect(
    visit: Visit,
    service: ChatService,
    form_class: type[Form],
    connect: Callable[..., ChatBot],
    **context: Any,
) -> HttpResponse:
    form, name = visit.form(form_class), service.value
    if form.is_valid():
        connect(actor=visit.actor, **form.cleaned_data)
        return visit.done(f"{service.label} is connected.", f"admin:{name}")
    bot = chat_bots.bots(visit.actor).filter(service=service).first()
    return visit.render(
        f"company/chat_{name}.html",
        nav="company",
        tab=name,
        service=service.label,
        form=form,
        bot=bot,
        linked=bot.links.count() if bot else 0,
        address=base.address(name, visit.actor.company.id),
        is_https=settings.MINUTEBOOK_URL.startswith("https://"),
        **context,
    )
