from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from tqdm import tqdm

from config.management.base import ProductCommand
from governance.actions.core import embeddings
from memory.models import Company, Passage
from memory.search import embedders, pending


class Command(ProductCommand):
    help = (
        "Embed every passage with the model that MINUTEBOOK_EMBEDDINGS names. Search works "
        "meanwhile, and running it again goes on from where it stopped."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--afresh",
            action="store_true",
            help="Drop this model's vectors first, as when an endpoint's model kept its name.",
        )

    def act(self, **options: Any) -> None:
        model = embedders.model_name()
        if model is None:
            raise CommandError("MINUTEBOOK_EMBEDDINGS is “off”. Set it to the model to change to.")
        try:
            embedded, refused = self._embed_all(model, afresh=options["afresh"])
        except embedders.EmbedderUnavailable as error:
            raise CommandError(f"{error} Run this again to go on from here.") from error
        except KeyboardInterrupt:
            raise CommandError("Stopped. Run this again to go on from here.") from None
        self.stdout.write(f"Embedded {embedded:,} passages with {model}.")
        if refused:
            self.stdout.write(f"It refused {refused:,}, which are found by keyword only.")
        self.stdout.write("If the server runs on another model, restart it with this setting.")

    def _embed_all(self, model: str, *, afresh: bool) -> tuple[int, int]:
        companies = list(Company.objects.values_list("id", flat=True))
        for company_id in companies:
            embeddings.prepare(company_id, model, afresh=afresh)
        total = Passage.objects.count()
        left = sum(pending.without_vectors(company_id, model).count() for company_id in companies)
        embedded = refused = 0
        # The wrapper would end each redrawing of the bar with a new line.
        terminal = self.stderr._out
        with tqdm(total=total, initial=total - left, unit=" passages", file=terminal) as bar:
            for company_id in companies:
                for batch in embeddings.embed_beside(company_id, model):
                    embedded, refused = embedded + sum(batch), refused + batch.count(False)
                    bar.update(len(batch))
        return embedded, refused
