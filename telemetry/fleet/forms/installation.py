import re
from typing import Any

from django import forms

from capacity.models import Installation
from capacity.web.fields import ZoneField


class InstallationForm(forms.ModelForm):
    class Meta:
        model = Installation
        fields = ["currency", "timezone"]
        field_classes = {"timezone": ZoneField}

    def clean_currency(self) -> str:
        code: str = self.cleaned_data["currency"].upper()
        if not re.fullmatch("[A-Z]{3}", code):
            raise forms.ValidationError("Enter a three-letter code, such as USD.")
        return code

    def save(self, commit: bool = True) -> Any:
        self.instance.save(update_fields=self.Meta.fields)  # other processes write the rest of the row
        return self.instance
