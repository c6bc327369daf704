from django.urls import path
from django.views.decorators.cache import cache_page
from drf_spectacular.renderers import OpenApiJsonRenderer2, OpenApiYamlRenderer
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from governance.api.routes import (
    attention,
    checkpoints,
    company,
    documents,
    feedback,
    links,
    messages,
    notes,
    oversight,
    profiles,
    proposals,
    recall,
    sessions,
    sources,
    subjects,
    tasks,
    transfer,
)

# It needs no key and is slow to build, so each process keeps it.
_schema = cache_page(600, cache="process")(
    SpectacularAPIView.as_view(renderer_classes=[OpenApiJsonRenderer2, OpenApiYamlRenderer])
)

app_name = "api"
urlpatterns = [
    path("notes", notes.Notes.as_view()),
    path("context", recall.Context.as_view()),
    path("search", recall.Search.as_view()),
    path("sessions", sessions.Sessions.as_view()),
    path("me", company.Me.as_view()),
    path("status", company.Status.as_view()),
    path("sessions/<uuid:id>", sessions.OneSession.as_view()),
    path("sessions/<uuid:id>/outside-content", sessions.ReportOutsideContent.as_view()),
    path("sessions/<uuid:id>/end", checkpoints.EndSession.as_view()),
    path("sessions/<uuid:id>/messages", messages.Messages.as_view()),
    path("sessions/<uuid:id>/checkpoint", checkpoints.Checkpoint.as_view()),
    path("sessions/<uuid:id>/passes", sessions.Passes.as_view()),
    path("notes/<uuid:id>", notes.OneNote.as_view()),
    path("notes/<uuid:id>/history", notes.History.as_view()),
    path("notes/<uuid:id>/restore", notes.Restore.as_view()),
    path("notes/<uuid:id>/supersede", notes.Supersede.as_view()),
    path("notes/<uuid:id>/useful", notes.Useful.as_view()),
    path("company/notes", notes.CompanyNotes.as_view()),
    path("documents", documents.Documents.as_view()),
    path("documents/<uuid:id>", documents.OneDocument.as_view()),
    path("documents/<uuid:id>/history", documents.History.as_view()),
    path("documents/<uuid:id>/restore", documents.Restore.as_view()),
    path("company/documents", documents.Library.as_view()),
    path("tasks", tasks.Tasks.as_view()),
    path("tasks/<uuid:id>", tasks.OneTask.as_view()),
    path("tasks/<uuid:id>/history", tasks.History.as_view()),
    path("company/profile", profiles.OfCompany.as_view()),
    path("company/profile/history", profiles.CompanyHistory.as_view()),
    path("projects/<slug:slug>/profile", profiles.OfProject.as_view()),
    path("projects/<slug:slug>/profile/history", profiles.ProjectHistory.as_view()),
    path("projects/<slug:slug>/profile/draft", profiles.Draft.as_view()),
    path("sources", sources.Sources.as_view()),
    path("sources/<uuid:id>", sources.OneSource.as_view()),
    path("sources/<uuid:id>/distil", sources.Distil.as_view()),
    path("sources/<uuid:id>/statements", sources.Statements.as_view()),
    path("sources/<uuid:id>/facts", sources.Facts.as_view()),
    path("sources/<uuid:id>/audit", sources.Audit.as_view()),
    path("findings/<uuid:id>/propose", sources.ProposeFinding.as_view()),
    path("notion/pages", sources.NotionPages.as_view()),
    path("signals", attention.Signals.as_view()),
    path("signals/<uuid:id>/dismiss", attention.DismissSignal.as_view()),
    path("attention", attention.Attention.as_view()),
    path("imports", transfer.Imports.as_view()),
    path("imports/<uuid:id>", transfer.OneImport.as_view()),
    path("imports/<uuid:id>/lines", transfer.Lines.as_view()),
    path("imports/<uuid:id>/confirm", transfer.Confirm.as_view()),
    path("export", transfer.Export.as_view()),
    path("links", links.Links.as_view()),
    path("proposals", proposals.Proposals.as_view()),
    path("proposals/<uuid:id>", proposals.OneProposal.as_view()),
    path("proposals/<uuid:id>/approve", proposals.Approve.as_view()),
    path("proposals/<uuid:id>/decline", proposals.Decline.as_view()),
    path("feedback", feedback.AllFeedback.as_view()),
    path("feedback/<uuid:id>", feedback.OneFeedback.as_view()),
    path("feedback/<uuid:id>/lesson", feedback.SaveAsLesson.as_view()),
    path("feedback/<uuid:id>/redraft", feedback.Redraft.as_view()),
    path("agents", company.Agents.as_view()),
    path("agents/<slug:slug>", company.OneAgent.as_view()),
    path("projects", company.Projects.as_view()),
    # A subject's id is the caller's own, and may hold slashes.
    path("subjects/<path:id>/export", subjects.SubjectExport.as_view()),
    path("subjects/<path:id>", subjects.OneSubject.as_view()),
    path("receipts", oversight.Receipts.as_view()),
    path("audit-events", oversight.AuditEvents.as_view()),
    path(
        "schema",
        _schema,
        name="schema",
    ),
    path(
        "docs",
        SpectacularSwaggerSplitView.as_view(
            url_name="api:schema", http_method_names=["get", "head"]
        ),
        name="docs",
    ),
]
