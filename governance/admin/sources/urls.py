from django.urls import path

from governance.admin.sources.views import ingesting, profile_drafts, source_changes, sources

urlpatterns = [
    path("ingest/", ingesting.ingest, name="ingest"),
    path("settings/notion/", ingesting.notion, name="notion"),
    path("projects/<slug:slug>/profile/draft/", profile_drafts.draft, name="draft_profile"),
    path("sources/<uuid:id>/audit/start/", source_changes.start_audit, name="start_audit"),
    path("sources/<uuid:id>/distil/", source_changes.distil, name="distil_source"),
    path("sources/<uuid:id>/pick/", source_changes.pick, name="pick_statements"),
    path("sources/<uuid:id>/delete/", source_changes.delete, name="delete_source"),
    path("findings/<uuid:id>/propose/", source_changes.propose, name="propose_finding"),
    path("sources/", sources.all_sources, name="sources"),
    path("sources/<uuid:id>/", sources.source, name="source"),
    path("sources/<uuid:id>/text/", sources.text, name="source_text"),
    path("sources/<uuid:id>/audit/", sources.audit, name="source_audit"),
]
