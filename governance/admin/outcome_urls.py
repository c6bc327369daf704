"""The pages for actions, episodes, the decision log, reflections, the graph and Ask."""

from django.urls import path

from governance.admin.views import (
    actions,
    asking,
    decision_log,
    episodes,
    erasing,
    graph,
    receipts,
    reflections,
    withdrawing,
)

urlpatterns = [
    path("agents/<slug:slug>/actions/", actions.of_agent, name="agent_actions"),
    path("actions/<uuid:id>/", actions.action, name="action"),
    path("actions/<uuid:id>/history/", actions.history, name="action_history"),
    path("actions/<uuid:id>/readers/", receipts.of_action, name="action_readers"),
    path("actions/<uuid:id>/withdraw/", withdrawing.withdraw_action, name="withdraw_action"),
    path("actions/<uuid:id>/erase/", erasing.erase_action, name="erase_action"),
    path("episodes/<uuid:id>/", episodes.episode, name="episode"),
    path("episodes/<uuid:id>/outcome/", episodes.record, name="record_outcome"),
    path("episodes/<uuid:id>/history/", episodes.history, name="episode_history"),
    path("episodes/<uuid:id>/readers/", receipts.of_episode, name="episode_readers"),
    path("episodes/<uuid:id>/withdraw/", withdrawing.withdraw_episode, name="withdraw_episode"),
    path("episodes/<uuid:id>/erase/", erasing.erase_episode, name="erase_episode"),
    path("decisions/", decision_log.log, name="decision_log"),
    path("decisions/export/", decision_log.export, name="export_decisions"),
    path("reflections/", reflections.every, name="reflections"),
    path("reflections/start/", reflections.start, name="reflect"),
    path("reflections/<uuid:id>/", reflections.reflection, name="reflection"),
    path("reflections/<uuid:id>/roll-back/", withdrawing.roll_back, name="roll_back"),
    path("reflections/<uuid:id>/put-back/", reflections.put_back, name="put_reflection_back"),
    path("graph/", graph.graph, name="graph"),
    path("ask/", asking.ask, name="ask"),
]
