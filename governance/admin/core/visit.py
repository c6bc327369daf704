"""What every signed-in page shares: the actor, the company, confirming, and showing refusals."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, TypeVar

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from governance.access.actor import Actor
from governance.access.roles import Can
from governance.admin.core import error_pages, navigation, submissions
from governance.admin.core.fields import Form
from governance.admin.sign_in import confirming, proofs
from governance.errors import Conflict, Forbidden, NeedsConfirmation, NotFound, Refusal
from governance.lib import paging
from governance.models import Membership

F = TypeVar("F", bound=Form)
PAGE_SIZE = 50


@dataclass(frozen=True)
class Visit:
    request: HttpRequest
    actor: Actor
    membership: Membership
    # Set when the page is drawn again, after an action has refused its form.
    refusal: Refusal | None = None
    forms: list[Form] = field(default_factory=list)
    shared: dict[str, Any] = field(default_factory=dict)

    @property
    def posted(self) -> bool:
        return self.request.method == "POST"

    def form(self, form_class: type[F], **options: Any) -> F:
        if self.posted and "file" in getattr(form_class, "base_fields", ()):
            options["files"] = self.request.FILES
        form = form_class(self.request.POST if self.posted else None, **options)
        form.refusal = self.refusal
        self.forms.append(form)
        return form

    def newest(self, rows: Any, size: int = PAGE_SIZE) -> list[Any]:
        """Return the page of rows that the address asks for. The template gets the next cursor."""
        shown = paging.page(rows, self.request.GET.get("cursor"), size)
        self.shared["next_cursor"] = shown.next_cursor
        return shown.rows

    def numbered(self, rows: Any, size: int = PAGE_SIZE) -> Page[Any]:
        """Return the numbered page that the address asks for. The template gets it as `part`."""
        self.shared["part"] = part = Paginator(rows, size).get_page(self.number("page") or 1)
        return part

    def number(self, name: str) -> int:
        """A count or position from the address. Anything else counts as 0."""
        asked = self.request.GET.get(name, "")
        return int(asked) if asked.isascii() and asked.isdigit() and len(asked) < 10 else 0

    def render(self, template: str, *, nav: str = "", **context: Any) -> HttpResponse:
        shell = {
            "actor": self.actor,
            "can": {right.name.lower(): True for right in self.actor.rights},
            **navigation.of(self.actor, self.request.path, nav),
        }
        return render(self.request, template, shell | self.shared | context)

    def render_secret(self, template: str, **context: Any) -> HttpResponse:
        """Show a new key or link at an address of its own, for a few minutes."""
        page = self.render(template, has_own_address=True, **context)
        return submissions.show_briefly(self.request, page)

    def came_from(self, otherwise: str = "") -> str:
        """Return the list that a form names as `back`, with its filters."""
        back = self.request.POST.get("back") or self.request.GET.get("back", "")
        is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
        return back if is_ours else otherwise or reverse("admin:index")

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
def refusals_on(form: Form) -> Iterator[None]:
    """Put a refusal on a form that isn't posted to an action, such as a search's."""
    try:
        yield
    except Forbidden:
        raise
    except Refusal as refusal:
        form.refuse(refusal)


def page(*any_of: Can, methods: tuple[str, ...] = ("GET", "HEAD", "POST")) -> Callable[..., Any]:
    """Make a view of a function that takes a `Visit`. It needs one of the rights named.

    If an action refuses its form, the view runs again with the refusal on the form. So what was
    typed stays on the page, beside the item as it is stored now.
    """

    def decorate(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
        @never_cache
        @login_required
        @require_http_methods(list(methods))
        @wraps(view)
        def guarded(request: HttpRequest, **path: Any) -> HttpResponseBase:
            try:
                return _visit(request, any_of, lambda visit: view(visit, **path))
            except Refusal as refusal:
                return error_pages.of_refusal(request.path, refusal)

        return guarded

    return decorate


def button(*any_of: Can) -> Callable[..., Any]:
    return page(*any_of, methods=("POST",))


@page(methods=("GET", "HEAD"))
def shown_briefly(visit: Visit, name: str) -> HttpResponse:
    return submissions.shown(visit.request, name)


def _visit(
    request: HttpRequest, any_of: tuple[Can, ...], view: Callable[[Visit], HttpResponseBase]
) -> HttpResponseBase:
    membership = _membership(request)
    error = confirming.check_answer(request)
    entering = not proofs.may_enter(request, membership)
    if error or entering:
        return confirming.ask(request, membership, error, entering=entering)
    # The detour began at a link and not at a form, so there is nothing to submit.
    if "confirm-only" in request.POST:
        return redirect(request.get_full_path())
    actor = Actor.in_browser(membership, confirmed=proofs.is_confirmed(request, membership))
    if any_of:
        actor.require(*any_of)
    try:
        with timezone.override(actor.company.time_zone):
            visit = Visit(request, actor, membership)
            return submissions.once(request, lambda: _answer(view, visit))
    except NeedsConfirmation:
        return confirming.ask(request, membership)


def _answer(view: Callable[[Visit], HttpResponseBase], visit: Visit) -> HttpResponseBase:
    try:
        return view(visit)
    except Refusal as refusal:
        if isinstance(refusal, Forbidden) or not any(form.is_valid() for form in visit.forms):
            raise
        return view(replace(visit, refusal=refusal))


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
