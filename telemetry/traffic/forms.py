from django import forms

from telemetry.models import Retention


class RetentionForm(forms.ModelForm):
    class Meta:
        model = Retention
        fields = ["days"]
