from django import forms


class CompareForm(forms.Form):
    rate = forms.FloatField(
        required=False, label="Requests a second", help_text="A constant demand in place of the class's own."
    )
