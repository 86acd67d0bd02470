from django import forms

from capacity.web.fields import DayField
from planning.review.models import Action, Review


class ReviewForm(forms.ModelForm):
    class Meta:
        model = Review
        fields = ["owner", "notes"]
        widgets = {"notes": forms.Textarea(attrs={"rows": 3})}


class ActionForm(forms.ModelForm):
    class Meta:
        model = Action
        fields = ["title", "owner", "due_on", "horizon", "workload", "metric", "goal"]
        field_classes = {"due_on": DayField}


class DraftForm(forms.Form):
    month = forms.CharField(widget=forms.TextInput(attrs={"type": "month"}))
