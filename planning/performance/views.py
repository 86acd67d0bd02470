from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from capacity.display.blocks import Cell, Link, Section, table
from capacity.display.units import plural
from capacity.web.pages import page
from planning.performance import present
from planning.performance.profiles import profile_curves
from planning.performance.rates import shape
from telemetry.fleet.models import Profile


def tabs() -> list[Link]:
    return [Link("Service curves", reverse("curves")), Link("Sizing calculator", reverse("calculator"))]


def curve_list(request: HttpRequest) -> HttpResponse:
    found = {profile: profile_curves(profile).curves for profile in Profile.active()}
    rows = [
        [Cell(profile.name, url=reverse("profile-curves", args=[profile.pk])), *described]
        for profile, curves in found.items()
        for described in [(shape(c.input_tokens, c.output_tokens), present.curve_answer(c)) for c in curves]
        or [("", "No load test yet.")]
    ]
    answer = f"{sum(map(bool, found.values()))} of {plural(len(found), 'profile')} have a load test."
    listing = table(
        "Curves", ["Profile", "Requests", "Result"], rows, empty="Add a profile, then import its load test."
    )
    links = [
        Link("Import a load test", reverse("imports")),
        Link("Add profile", reverse("setup-add", args=["profiles"])),
    ]
    return page(request, "Service curves", [Section(answer=answer, blocks=[listing], links=links)])


def profile_detail(request: HttpRequest, pk: int) -> HttpResponse:
    profile = get_object_or_404(Profile, pk=pk)
    result = profile_curves(profile)
    upload = Link("Import a load test", f"{reverse('imports')}?{urlencode({'profile': profile.name})}")
    sections = [present.curve_section(curve, result.targets) for curve in result.curves]
    return page(
        request,
        profile.name,
        sections or [Section(answer="This profile has no load test yet.", links=[upload])],
        kicker="Service curves",
    )
