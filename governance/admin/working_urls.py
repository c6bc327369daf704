"""The pages for documents, tasks and profiles."""

from django.urls import path

from governance.admin.views import documents, profiles, tasks

urlpatterns = [
    path("agents/<slug:slug>/documents/", documents.of_agent, name="agent_documents"),
    path("library/", documents.library, name="library"),
    path("documents/<uuid:id>/", documents.document, name="document"),
    path("documents/<uuid:id>/history/", documents.history, name="document_history"),
    path("documents/<uuid:id>/history/<int:version>/", documents.document, name="document_version"),
    path("agents/<slug:slug>/tasks/", tasks.of_agent, name="agent_tasks"),
    path("tasks/<uuid:id>/", tasks.task, name="task"),
    path("tasks/<uuid:id>/history/", tasks.history, name="task_history"),
    path("profile/", profiles.profile, name="profile"),
    path("profile/history/", profiles.history, name="profile_history"),
    path("projects/<slug:slug>/profile/", profiles.profile, name="project_profile"),
    path("projects/<slug:slug>/profile/history/", profiles.history, name="project_profile_history"),
]
