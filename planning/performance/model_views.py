from collections.abc import Callable
from datetime import date
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from capacity.display.blocks import Link, Section
from capacity.latest import latest
from capacity.models import Installation
from capacity.web.pages import page
from planning.performance import present_answers, present_checks
from planning.performance.calc.highest import capacity_per_s
from planning.performance.calc.model import ReplicaModel
from planning.performance.calc.modelled import limits_sentence
from planning.performance.fits import model_of
from planning.performance.forms import QuestionForm
from planning.performance.model_report import NO_MODEL, model_report, prediction
from planning.performance.production_check import production_check
from planning.performance.profiles import profile_curves
from telemetry.fleet.models import Pool, Profile


def predict(request: HttpRequest, pk: int) -> HttpResponse:
    profile = get_object_or_404(Profile, pk=pk)
    shown = latest(model_of, f"Fit the model of {profile}", waits=Pool.are_few(), profile=profile)
    if not (fitted := shown.result):
        missing = [] if shown.job else [Section(answer=NO_MODEL, links=[_import_link(profile)])]
        return _page(request, profile, missing, latest=shown)
    form = QuestionForm(request.GET if "input_tokens" in request.GET else _first_question(profile, fitted))
    if not form.is_valid():
        problems = [
            f"{form.fields[name].label or name.capitalize()}: {text}" if name in form.fields else str(text)
            for name, errors in form.errors.items()
            for text in errors
        ]
        return _page(
            request, profile, [Section(answer="The question needs correcting.", warnings=problems)], filters=form
        )
    question = form.question()
    found = prediction(profile, fitted, question, form.cleaned_data["targets"])
    method = [
        present_checks.METHOD,
        limits_sentence(fitted.known_limits),
        "Lengths spread as in the nearest load test.",
    ]
    answer = present_answers.answer_section(question, found, method)
    return _page(request, profile, [answer], filters=form, latest=shown)


def model(request: HttpRequest, pk: int) -> HttpResponse:
    return _latest_page(request, get_object_or_404(Profile, pk=pk), model_sections)


def production(request: HttpRequest, pk: int) -> HttpResponse:
    return _latest_page(request, get_object_or_404(Profile, pk=pk), production_sections)


def _latest_page(request: HttpRequest, profile: Profile, work: Callable[..., list[Section]]) -> HttpResponse:
    title, today = f"Check the model of {profile}", Installation.current().today()
    shown = latest(work, title, waits=Pool.are_few(), pk=profile.pk, today=today)
    return _page(request, profile, shown.result or [], latest=shown)


def model_sections(pk: int, today: date) -> list[Section]:
    profile = Profile.objects.get(pk=pk)
    report = model_report(profile, today)
    urls = {pool.name: reverse("setup-edit", args=["pools", pool.pk]) for pool in Pool.active().filter(profile=profile)}
    ask = Link("Ask what it would do", reverse("profile-predict", args=[pk]))
    return [present_checks.model_section(report, urls, [ask if report.step_times else _import_link(profile)])]


def production_sections(pk: int, today: date) -> list[Section]:
    profile = Profile.objects.get(pk=pk)
    check, curves = production_check(profile, today), profile_curves(profile)
    sections = [present_checks.pool_section(pool, curves) for pool in check.pools if pool.hours or pool.warnings]
    empty = Section(
        "Against production",
        "No pool of this profile has an hour of measured latency yet. Connect Prometheus, or import a request log.",
        links=[Link("Import a request log", reverse("imports"))],
    )
    return sections or [empty]


def _page(request: HttpRequest, profile: Profile, sections: list[Section], **context: Any) -> HttpResponse:
    names = {
        "Service curves": "profile-curves",
        "What would it do?": "profile-predict",
        "Against load tests": "profile-model",
        "Against production": "profile-production",
    }
    tabs = [Link(label, reverse(name, args=[profile.pk])) for label, name in names.items()]
    return page(request, profile.name, sections, kicker="The model", tabs=tabs, **context)


def _first_question(profile: Profile, fitted: ReplicaModel) -> dict[str, Any]:
    """A tested shape at half of its saturation, with the targets of the classes that the profile serves."""
    shape = fitted.tested[0].shape
    return {
        "input_tokens": round(shape.input_tokens),
        "output_tokens": round(shape.output_tokens),
        "rate": float(f"{capacity_per_s(fitted, shape) / 2:.2g}"),
        "arrivals": "poisson",
        "targets": "; ".join(map(str, profile_curves(profile).targets.latency)),
    }


def _import_link(profile: Profile) -> Link:
    return Link("Import a load test", f"{reverse('imports')}?{urlencode({'profile': profile.name})}")
