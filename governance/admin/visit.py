"""What every signed-in page shares: the actor, the company, confirming, and showing refusals."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from governance import paging
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.admin import confirming, navigation
from governance.admin.views import errors
from governance.errors import Conflict, Forbidden, NeedsConfirmation, NotFound, Refusal
from governance.models import Membership

F = TypeVar("F", bound=BaseForm)
PAGE_SIZE = 50


@dataclass(frozen=True)
class Visit:
    request: HttpRequest
    actor: Actor

    @property
    def posted(self) -> bool:
        return self.request.method == "POST"

    def form(self, form_class: type[F], **options: Any) -> F:
        return form_class(self.request.POST if self.posted else None, **options)

    def page(self, rows: Any) -> paging.Page[Any]:
        return paging.page(rows, self.request.GET.get("cursor"), PAGE_SIZE)

    def render(self, template: str, *, nav: str = "", **context: Any) -> HttpResponse:
        shell = {
            "actor": self.actor,
            "can": {right.name.lower(): True for right in self.actor.rights},
            **navigation.of(self.actor, current=nav),
        }
        return render(self.request, f"pages/{template}.html", shell | context)

    def say(self, message: str, *, level: int = messages.SUCCESS) -> None:
        messages.add_message(self.request, level, message)

    def done(self, message: str, to: str, *args: Any) -> HttpResponse:
        self.say(message)
        return redirect(to, *args)

    @contextmanager
    def saying_conflicts(self) -> Iterator[None]:
        """For a lone button, which has no form to show an error on."""
        try:
            yield
        except Conflict as conflict:
            self.say(conflict.message, level=messages.ERROR)


@contextmanager
def refusals_on(form: BaseForm) -> Iterator[None]:
    """Put an action's refusal on the form, so that what was typed stays on the page."""
    try:
        yield
    except Forbidden:
        raise
    except Refusal as refusal:
        shown = refusal.field in form.fields and not form[refusal.field].is_hidden
        form.add_error(refusal.field if shown else None, refusal.message)


def page(*any_of: Can, methods: tuple[str, ...] = ("GET", "HEAD", "POST")) -> Callable[..., Any]:
    """Make a view of a function that takes a `Visit`. It needs one of the rights named."""

    def decorate(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
        @never_cache
        @login_required
        @require_http_methods(list(methods))
        @wraps(view)
        def guarded(request: HttpRequest, **path: Any) -> HttpResponse:
            try:
                membership = _membership(request)
                if error := confirming.check_answer(request):
                    return confirming.ask(request, error)
                actor = Actor.in_browser(membership, confirmed=confirming.is_confirmed(request))
                if any_of:
                    actor.require(*any_of)
                with timezone.override(actor.company.time_zone):
                    return view(Visit(request, actor), **path)
            except NeedsConfirmation:
                return confirming.ask(request)
            except Refusal as refusal:
                return errors.show(request, refusal.status, refusal.code, refusal.message)

        return guarded

    return decorate


def button(*any_of: Can) -> Callable[..., Any]:
    return page(*any_of, methods=("POST",))


def _membership(request: HttpRequest) -> Membership:
    """Forms and links name their company, so a second tab can't redirect a write."""
    theirs = Membership.objects.filter(user_id=str(request.user.pk)).select_related(
        "company", "user"
    )
    by_slug = {member.company.slug: member for member in theirs.order_by("created_at")}
    if not by_slug:
        raise Forbidden("You aren't in any company. Ask an admin for an invitation.")
    named = request.POST.get("company") or request.GET.get("company")
    if named and named not in by_slug:
        raise NotFound("company")
    if named and named != request.session.get("company"):
        request.session["company"] = named
    return by_slug.get(request.session.get("company", ""), next(iter(by_slug.values())))
