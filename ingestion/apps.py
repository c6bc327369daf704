from django.apps import AppConfig


class IngestionConfig(AppConfig):
    name = "ingestion"

    def ready(self) -> None:
        from governance.jobs.runner import HANDLERS
        from governance.models import JobKind
        from ingestion import embedding
        from ingestion.lessons import drafting
        from ingestion.notifying import sending
        from ingestion.sessions import extraction, learning

        HANDLERS[JobKind.DRAFT_LESSON] = drafting.draft
        HANDLERS[JobKind.EXTRACTION] = extraction.extract
        HANDLERS[JobKind.SESSION_LESSONS] = learning.find_lessons
        HANDLERS[JobKind.EMBED] = embedding.embed_pending
        HANDLERS[JobKind.GATHER_NOTIFICATIONS] = sending.gather
        HANDLERS[JobKind.DELIVER] = sending.deliver
