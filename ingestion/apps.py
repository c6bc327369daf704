from django.apps import AppConfig


class IngestionConfig(AppConfig):
    name = "ingestion"

    def ready(self) -> None:
        from governance.jobs.runner import HANDLERS
        from governance.models import JobKind
        from ingestion import embedding, notifying
        from ingestion.lessons import drafting

        HANDLERS[JobKind.DRAFT_LESSON] = drafting.draft
        HANDLERS[JobKind.EMBED] = embedding.embed_pending
        HANDLERS[JobKind.GATHER_NOTIFICATIONS] = notifying.gather
        HANDLERS[JobKind.DELIVER] = notifying.deliver
