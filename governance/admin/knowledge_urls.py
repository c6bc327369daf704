"""The pages for sources, signals, drafted profiles, imports and exports."""

from django.urls import path

from governance.admin.views import (
    attention,
    erasing,
    import_checks,
    imports,
    ingesting,
    profile_drafts,
    receipts,
    source_changes,
    sources,
    withdrawing,
)

urlpatterns = [
    # `config.asgi` lets larger uploads through to this path and to "imports/".
    path("ingest/", ingesting.ingest, name="ingest"),
    path("settings/notion/", ingesting.notion, name="notion"),
    path("sources/", sources.all_sources, name="sources"),
    path("sources/<uuid:id>/", sources.source, name="source"),
    path("sources/<uuid:id>/text/", sources.text, name="source_text"),
    path("sources/<uuid:id>/audit/", sources.audit, name="source_audit"),
    path("sources/<uuid:id>/audit/start/", source_changes.start_audit, name="start_audit"),
    path("sources/<uuid:id>/distil/", source_changes.distil, name="distil_source"),
    path("sources/<uuid:id>/pick/", source_changes.pick, name="pick_statements"),
    path("sources/<uuid:id>/delete/", source_changes.delete, name="delete_source"),
    path("sources/<uuid:id>/readers/", receipts.of_source, name="source_readers"),
    path("sources/<uuid:id>/withdraw/", withdrawing.withdraw_source, name="withdraw_source"),
    path("sources/<uuid:id>/erase/", erasing.erase_source, name="erase_source"),
    path("findings/<uuid:id>/propose/", source_changes.propose, name="propose_finding"),
    path("signals/<uuid:id>/dismiss/", attention.dismiss, name="dismiss_signal"),
    path("projects/<slug:slug>/profile/draft/", profile_drafts.draft, name="draft_profile"),
    path("imports/", imports.all_imports, name="imports"),
    path("imports/<uuid:id>/", imports.one_import, name="import"),
    path("imports/<uuid:id>/confirm/", imports.confirm, name="confirm_import"),
    path("imports/<uuid:id>/discard/", imports.discard, name="discard_import"),
    path("imports/<uuid:id>/check/", import_checks.check, name="check_import"),
    path("imports/<uuid:id>/withdraw/", withdrawing.withdraw_import, name="withdraw_import"),
    path("export/", imports.export, name="export"),
]
