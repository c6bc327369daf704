"""The list of an agent's actions."""

from django.db.models import QuerySet
from django.db.models.functions import Lower

from governance.access import lookups
from governance.admin.core import list_filters as filters
from governance.admin.core.changelists import ListAdmin, choice_column, column, time_column
from governance.admin.items.lists import BY_PRIORITY
from governance.reports import decision_log
from memory.models import Action, ActionStatus, Priority


class Actions(ListAdmin):
    noun, row_template = "action,actions", "outcomes/rows/action.html"
    search_fields = ("title", "description")
    list_display = (
        column("Action", Lower("title")),
        choice_column("Priority", "priority", BY_PRIORITY),
        time_column("Recommended"),
    )
    list_filter = (
        filters.by_choice("status", "Decision", ActionStatus.choices),
        filters.by_choice("priority", "Priority", Priority.choices),
        filters.PROJECT,
        *filters.DATES,
    )

    def rows(self) -> QuerySet[Action]:
        return decision_log.with_approval(lookups.actions(self.actor).filter(withdrawn=False))
