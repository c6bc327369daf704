from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from tqdm import tqdm

from config.management.base import ProductCommand, operator_of
from governance.access import lookups
from governance.access.actor import Actor
from governance.actions.oversight.exporting import begin_export
from ingestion.transfer import exporting, holdings, saving
from memory.models import Agent


class Command(ProductCommand):
    help = (
        "Write a company's or an agent's memory as a folder of Markdown that people can edit, "
        "or as a complete JSON archive."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", help="A new folder, a .json file for an archive, or a .zip.")
        parser.add_argument("--company", required=True, metavar="SLUG")
        parser.add_argument("--agent", metavar="SLUG", help="Only this agent's own memory.")
        parser.add_argument("--format", choices=exporting.FORMATS, default=exporting.MARKDOWN)

    def act(self, **options: Any) -> None:
        actor, format = operator_of(options["company"]), options["format"]
        agent = None if options["agent"] is None else _agent(actor, options["agent"])
        path = Path(options["path"]).expanduser().resolve()
        saving.require_room(path, format)
        begin_export(actor=actor, agent=agent, format=format)
        try:
            with holdings.snapshot(actor.company, agent) as held:
                total = exporting.size(held, format)
                # The wrapper would end each redrawing of the bar with a new line.
                with tqdm(total=total, unit=" items", file=self.stderr._out, disable=None) as bar:
                    held.progress = bar.update
                    saving.save(held, path, format)
        except KeyboardInterrupt:
            raise CommandError("Stopped. Nothing was saved.") from None
        self.stdout.write(f"Exported {total:,} item{'' if total == 1 else 's'} to {path}.")


def _agent(actor: Actor, slug: str) -> Agent:
    agents = lookups.agents(actor)
    if agent := agents.filter(slug=slug).first():
        return agent
    known = ", ".join(agents.order_by("slug").values_list("slug", flat=True)[:50]) or "none"
    raise CommandError(f"There is no agent “{slug}”. This company has: {known}.")
