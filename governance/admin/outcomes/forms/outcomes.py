from datetime import time
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from governance.access.actor import Actor
from governance.admin.core import fields, items
from governance.admin.core.fields import InProject
from governance.admin.items.forms.editing import EditingForm
from governance.admin.outcomes.forms.figures import WithFigures
from governance.lib import validation
from governance.reports import graph
from memory.models import Action, ActionStatus, Episode, Priority
from memory.trust import Trust


class DecisionForm(WithFigures):
    decision = forms.CharField(widget=forms.HiddenInput)
    reason = fields.optional("Reason (optional)")
    version = fields.seen_version()

    def __init__(self, data: Any, *, action: Action) -> None:
        super().__init__(data, known=[action.metrics_before], initial={"version": action.version})
        self.applying = self.data.get("decision") == ActionStatus.APPLIED

    def clean(self) -> None:
        if not self.applying:
            return
        super().clean()
        figures = self.figures()
        kept = {name.casefold() for name in figures["metrics_before"]}
        # Deciding adds and corrects figures, so a cleared row would come back unnoticed.
        gone = [name for name in self.known[0] if name.casefold() not in kept]
        if gone and "metric" in self.data:
            raise ValidationError(
                f"“{gone[0]}” came with the recommendation, so keep its row. "
                "You can correct its number here, or remove it later from the outcome."
            )
        self.cleaned_data |= figures


class OutcomeForm(EditingForm, WithFigures):
    columns = ("before", "after")
    own = ("outcome",)

    outcome = fields.paragraph("What came of it", required=False)

    def __init__(self, data: Any, *, episode: Episode) -> None:
        known = [episode.metrics_before, episode.metrics_after]
        super().__init__(data, known=known, initial=self.initial_for(episode))
        self.drop("reason")

    @staticmethod
    def initial_for(episode: Any) -> dict[str, Any]:
        return {"outcome": episode.outcome, "version": episode.version}

    def clean(self) -> None:
        super().clean()
        self.cleaned_data |= self.figures()

    def keep_changes_since(self, seen: Any) -> None:
        super().keep_changes_since(seen)
        figures = [seen.metrics_before, seen.metrics_after] if seen else [{}, {}]
        self.contested += tuple(self.keep_figures_since(figures))


class OfAgentAndProject(InProject):
    no_agent = no_project = "Any"

    agent = forms.ChoiceField(required=False)
    project = forms.ChoiceField()

    def __init__(self, data: Any, *, actor: Actor, **options: Any) -> None:
        super().__init__(data, actor=actor, **options)
        self.offer_agents(actor, self.no_agent)

    @property
    def slugs(self) -> dict[str, Any]:
        return {f"{name}_slug": self.cleaned_data.get(name) for name in ("agent", "project")}


class LogFilters(OfAgentAndProject):
    first = ("agent", "project", "decision")

    decision = fields.any_of("Decision", ActionStatus.choices, "All decided")
    priority = fields.any_of("Priority", Priority.choices)
    measured = fields.any_of("Outcome", [("yes", "Recorded"), ("no", "Not recorded")])
    since = fields.Day("Recommended from", at=time.min)
    until = fields.Day("To")

    @property
    def wanted(self) -> dict[str, Any]:
        given = super().wanted
        given |= {name: [given[name]] for name in ("decision", "priority") if name in given}
        return given | ({"measured": given["measured"] == "yes"} if "measured" in given else {})


class ReflectForm(OfAgentAndProject):
    no_agent, no_project = "Every agent", "All projects"


class GraphFilters(OfAgentAndProject):
    field_order = ("q", "type", "trust")
    main = "q"

    q = forms.CharField(
        label="Search", required=False, max_length=validation.QUERY_LENGTH, widget=forms.SearchInput
    )
    type = fields.any_of(
        "Show", [(name, f"{items.noun(name).title()}s") for name in graph.FIRST], "Everything"
    )
    trust = fields.any_of("Trust", Trust.choices)


class AskForm(OfAgentAndProject):
    question = forms.CharField(
        label="Your question", widget=forms.TextInput(attrs={"dir": "auto", "autofocus": True})
    )
