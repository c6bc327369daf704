from uuid import UUID

from django.conf import settings
from django.http import HttpResponse

from governance.access import lookups
from governance.access.roles import Can
from governance.actions.company import keys
from governance.admin.company import connect_snippets
from governance.admin.company.forms import AgentKeyForm, AppKeyForm, OwnKeyForm
from governance.admin.company.lists import Keys
from governance.admin.core.visit import Visit, button, page
from governance.models import ApiKey


@page(Can.MANAGE_AGENTS)
def of_agent(visit: Visit, slug: str) -> HttpResponse:
    agent = lookups.agent(visit.actor, slug)
    form = visit.form(AgentKeyForm)
    if form.is_valid():
        return _show_once(visit, *keys.issue(actor=visit.actor, holder=agent, **form.cleaned_data))
    return Keys(visit, agent).show(
        "company/agent_keys.html",
        tab="keys",
        form=form,
        snippets=connect_snippets.for_this_install(),
    )


@page(Can.READ)
def all_keys(visit: Visit) -> HttpResponse:
    posted, for_app = visit.request.POST, "app" in visit.request.POST
    own = OwnKeyForm(
        posted if visit.posted and not for_app else None, auto_id="own_%s", actor=visit.actor
    )
    app = AppKeyForm(posted if for_app else None, auto_id="app_%s")
    form = app if for_app else own
    visit.forms.append(form)
    form.refusal = visit.refusal
    if form.is_valid():
        holder = form.cleaned_data["app"] if for_app else visit.membership.user
        options = form.pick("scopes", "label", "expires_at")
        return _show_once(visit, *keys.issue(actor=visit.actor, holder=holder, **options))
    return Keys(visit).show("company/keys.html", own_form=own, app_form=app)


@button(Can.READ)
def revoke(visit: Visit, id: UUID) -> HttpResponse:
    key = keys.revoke(actor=visit.actor, key_id=id)
    said = f"The key {key.prefix}… no longer works."
    if key.agent:
        return visit.done(said, "admin:agent_keys", key.agent.slug)
    return visit.done(said, "admin:keys")


def _show_once(visit: Visit, key: ApiKey, secret: str) -> HttpResponse:
    return visit.render_secret(
        "company/key_issued.html",
        nav="keys",
        key=key,
        secret=secret,
        site=settings.MINUTEBOOK_URL,
        snippets=connect_snippets.for_this_install(),
    )
