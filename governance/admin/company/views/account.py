"""A person's own notifications and settings."""

from allauth.mfa.utils import is_mfa_enabled
from django.http import HttpResponse

from governance.access import company_lookups
from governance.access.roles import Can
from governance.actions.core import notifications as actions
from governance.admin.company import notification_states
from governance.admin.company.forms import NotificationsForm
from governance.admin.core.visit import Visit, page
from governance.models import Topic


@page(Can.READ)
def notifications(visit: Visit) -> HttpResponse:
    if visit.posted:
        actions.mark_all_read(actor=visit.actor)
        return visit.done("All marked as read.", "admin:notifications")
    shown = notification_states.of(
        visit.actor, visit.newest(company_lookups.notifications(visit.actor))
    )
    return visit.render("company/notifications.html", notifications=shown)


@page(Can.READ)
def settings(visit: Visit) -> HttpResponse:
    membership = visit.membership
    initial = {
        "in_app": [topic for topic in Topic.values if topic not in membership.muted_in_app],
        "by_email": [topic for topic in Topic.values if topic not in membership.muted_by_email],
    }
    form = visit.form(NotificationsForm, initial=initial)
    if form.is_valid():
        actions.choose(actor=visit.actor, **form.cleaned_data)
        return visit.done("Saved.", "admin:account")
    return visit.render(
        "company/account.html", form=form, has_second_factor=is_mfa_enabled(membership.user)
    )
