import json
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from governance.llm.chat import Endpoint, ModelFailure
from ingestion.evaluation import cases, report, running


class Command(BaseCommand):
    help = "Score the install's chat model on model-labelled cases of feedback and transcripts."
    # With no checks and no migration, the database is never started.
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--group", action="append", choices=cases.GROUPS, help="Only this group. Repeatable."
        )
        parser.add_argument("--json", action="store_true", help="Print one JSON object.")
        parser.add_argument(
            "--at-least",
            type=float,
            default=0,
            metavar="PERCENT",
            help="Exit with status 1 if a smaller share of the cases passes.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        least = options["at_least"]
        if not 0 <= least <= 100:
            raise CommandError("--at-least is a percentage, from 0 to 100.", returncode=2)
        endpoint = _endpoint()
        results = []
        try:
            for result in running.run(endpoint, cases.load(options["group"] or cases.GROUPS)):
                results.append(result)
                if not options["json"]:
                    self._say("\n".join(report.case_lines(result)))
        except ModelFailure as failure:
            raise CommandError(
                f"{failure} Check MINUTEBOOK_MODEL, OPENAI_BASE_URL and OPENAI_API_KEY.",
                returncode=2,
            ) from failure
        totals = report.summary(endpoint.model, results)
        if options["json"]:
            self._say(json.dumps(totals, ensure_ascii=False, indent=2))
        else:
            self._say("\n".join(report.total_lines(totals)))
        if totals["percent"] < least:
            raise CommandError(f"The score of {totals['percent']:.1f}% is under {least:g}%.")

    def _say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()  # A run can take minutes, and a pipe would show nothing until its end.


def _endpoint() -> Endpoint:
    if not settings.MINUTEBOOK_MODEL:
        raise CommandError(
            "No model is set, so there is nothing to evaluate. Name one in MINUTEBOOK_MODEL, "
            "and set OPENAI_API_KEY, OPENAI_BASE_URL or both.",
            returncode=2,
        )
    return Endpoint(
        settings.MINUTEBOOK_MODEL,
        settings.OPENAI_BASE_URL,
        settings.OPENAI_API_KEY,
        from_operator=True,
    )
