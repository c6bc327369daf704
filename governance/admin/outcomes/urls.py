from django.urls import path

from governance.admin.outcomes.views import actions, decision_log, episodes, reflections

urlpatterns = [
    path("agents/<slug:slug>/actions/", actions.of_agent, name="agent_actions"),
    path("actions/<uuid:id>/", actions.action, name="action"),
    path("actions/<uuid:id>/history/", actions.history, name="action_history"),
    path("decisions/", decision_log.log, name="decision_log"),
    path("decisions/export/", decision_log.export, name="export_decisions"),
    path("episodes/<uuid:id>/", episodes.episode, name="episode"),
    path("episodes/<uuid:id>/outcome/", episodes.record, name="record_outcome"),
    path("episodes/<uuid:id>/history/", episodes.history, name="episode_history"),
    path("reflections/", reflections.every, name="reflections"),
    path("reflections/start/", reflections.start, name="reflect"),
    path("reflections/<uuid:id>/", reflections.reflection, name="reflection"),
    path("reflections/<uuid:id>/put-back/", reflections.put_back, name="put_reflection_back"),
]
