"""The pages for documents, tasks and profiles."""

from django.urls import path

from governance.admin.views import document_changes, documents, profiles, task_changes, tasks

urlpatterns = [
    path("agents/<slug:slug>/documents/", documents.of_agent, name="agent_documents"),
    path("agents/<slug:slug>/documents/add/", document_changes.add, name="add_document"),
    path("library/", documents.library, name="library"),
    path("library/add/", document_changes.add, name="add_library_document"),
    path("library/propose/", document_changes.propose_new, name="propose_document"),
    path("documents/<uuid:id>/", documents.document, name="document"),
    path("documents/<uuid:id>/history/", documents.history, name="document_history"),
    path("documents/<uuid:id>/history/<int:version>/", documents.document, name="document_version"),
    path("documents/<uuid:id>/edit/", document_changes.edit, name="edit_document"),
    path("documents/<uuid:id>/check/", document_changes.check, name="check_document"),
    path("documents/<uuid:id>/propose/", document_changes.propose, name="propose_patch"),
    path("documents/<uuid:id>/delete/", document_changes.delete, name="delete_document"),
    path(
        "documents/<uuid:id>/restore/<int:version>/",
        document_changes.restore,
        name="restore_document",
    ),
    path("agents/<slug:slug>/tasks/", tasks.of_agent, name="agent_tasks"),
    path("agents/<slug:slug>/tasks/add/", task_changes.add, name="add_task"),
    path("tasks/<uuid:id>/", tasks.task, name="task"),
    path("tasks/<uuid:id>/history/", tasks.history, name="task_history"),
    path("tasks/<uuid:id>/edit/", task_changes.edit, name="edit_task"),
    path("tasks/<uuid:id>/move/", task_changes.move, name="move_task"),
    path("profile/", profiles.profile, name="profile"),
    path("profile/edit/", profiles.edit, name="edit_profile"),
    path("profile/history/", profiles.history, name="profile_history"),
    path("projects/<slug:slug>/profile/", profiles.profile, name="project_profile"),
    path("projects/<slug:slug>/profile/edit/", profiles.edit, name="edit_project_profile"),
    path("projects/<slug:slug>/profile/history/", profiles.history, name="project_profile_history"),
]
