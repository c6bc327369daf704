from django.urls import path

from governance.admin.review.views import attention, feedback, inbox, portal, proposal_list, rules

urlpatterns = [
    path("attention/", attention.everything, name="attention"),
    path("attention/<uuid:id>/run/", attention.run_again, name="run_again"),
    path("signals/<uuid:id>/dismiss/", attention.dismiss, name="dismiss_signal"),
    path("agents/<slug:slug>/feedback/", feedback.of_agent, name="agent_feedback"),
    path("feedback/<uuid:id>/lesson/", feedback.save_as_lesson, name="save_as_lesson"),
    path("feedback/<uuid:id>/redraft/", feedback.redraft, name="redraft"),
    path("proposals/", proposal_list.proposals, name="proposals"),
    path("settings/portal/", portal.settings, name="portal_agents"),
    path("", inbox.home, name="index"),
    path("review/<uuid:id>/", inbox.review, name="review"),
    path("review/several/", inbox.decide_several, name="decide_several"),
    path("agents/<slug:slug>/rules/", rules.of_agent, name="agent_rules"),
    path("agents/<slug:slug>/rules/dismissed/", rules.dismissed, name="dismissed_rules"),
    path("notes/<uuid:id>/check/", rules.check_note, name="check_note"),
    path("notes/<uuid:id>/undo-dismissal/", rules.undo_dismissal, name="undo_dismissal"),
]
