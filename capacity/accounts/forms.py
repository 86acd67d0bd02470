from typing import Any

from django import forms

from capacity.accounts.models import Role, Token, User


class PersonForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["username", "first_name", "last_name", "email", "role", "is_active"]
        help_texts = {"username": "", "is_active": "Someone inactive cannot sign in, and keeps their history."}

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        others = User.objects.filter(role=Role.ADMIN, is_active=True).exclude(pk=self.instance.pk)
        if not others.exists() and not (data.get("role") == Role.ADMIN and data.get("is_active")):
            raise forms.ValidationError("This would leave no active admin.")
        return super().clean() or data


class TokenForm(forms.ModelForm):
    class Meta:
        model = Token
        fields = ["name", "scope"]
