from typing import Any

from governance.admin.core import fields
from governance.admin.items.forms.editing import EditingForm
from memory.models.profile import COMPANY_FIELDS, PROJECT_FIELDS, RULE_FIELDS

_HELP = {
    "one_liner": "What it does, in a sentence.",
    "stage": "Such as “before launch” or “growing”.",
    "brand_voice": "How agents should sound.",
    "hard_rules": "One rule a line, as a full sentence: “Always quote prices with tax”, or “Never "
    "promise a date”. Each stands under HARD STOP in every context{where}. Agents are told to "
    "obey it as written, and to refuse whatever breaks it.",
    "do_not_touch": "One thing a line, that no agent may change. These stand under HARD STOP too.",
}
_ROWS = {"name": 1, "stage": 1, "hard_rules": 5, "do_not_touch": 4}


class ProfileForm(EditingForm):
    def __init__(self, *args: Any, of_project: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        labels = PROJECT_FIELDS if of_project else COMPANY_FIELDS
        where = " for this project" if of_project else ""
        for name, label in labels.items():
            said = _HELP.get(name, "").format(where=where)
            self.fields[name] = fields.paragraph(
                label, said, rows=_ROWS.get(name, 2), required=False
            )
        self.own = tuple(sorted(labels, key=lambda name: name in RULE_FIELDS))
        self.order_fields(self.own)

    @staticmethod
    def initial_for(profile: Any) -> dict[str, Any]:
        values = {name: getattr(profile, name) for name in (*PROJECT_FIELDS, "version")}
        return values | {name: "\n".join(values[name]) for name in RULE_FIELDS}

    def changes(self) -> dict[str, Any]:
        return {
            name: [rule for rule in said.split("\n") if rule.strip()]
            if name in RULE_FIELDS
            else said
            for name, said in super().changes().items()
        }
