from django import forms

from governance.admin.forms.fields import Form
from memory.models import Priority, TaskStatus


class TaskFilters(Form):
    q = forms.CharField(label="Words", required=False, widget=forms.SearchInput)
    status = forms.ChoiceField(choices=[("", "Any"), *TaskStatus.choices], required=False)
    priority = forms.ChoiceField(choices=[("", "Any"), *Priority.choices], required=False)
