from dataclasses import replace
from functools import partial
from typing import IO, Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.cache import add_never_cache_headers

from capacity.accounts.access import needs, require, user_of
from capacity.accounts.models import Role
from capacity.display.blocks import Section
from capacity.errors import InputError
from capacity.jobs.following import awaited, follow, progress_page
from capacity.jobs.models import Job
from capacity.records.audit import stamp_of
from capacity.records.forms import save, saved
from capacity.results import load
from capacity.web.pages import form_page, page, posted
from planning.performance.calculator.calc.devices import listed_devices
from planning.performance.calculator.calc.models import listed_models
from planning.plan.latest import latest_plan
from planning.start import gaps
from planning.start.confirming import Screen
from planning.start.entries import Entries
from planning.start.forms import DemandForm, FilesForm
from planning.start.loosening import LOOSEN, Loosened, start_loosening
from planning.start.made import Made
from planning.start.prices import PriceForm, price_forms
from planning.start.steps import steps_of
from telemetry.fleet import setup_file, setup_text
from telemetry.fleet.models import Pool, Source, Workload
from telemetry.fleet.present import applied
from telemetry.imports import waiting
from telemetry.imports.asking import in_page_words, tell_of_job
from telemetry.imports.batch import Imported
from telemetry.prometheus.discovery import Discovery, last_discovery
from telemetry.prometheus.forms import ConnectForm
from telemetry.prometheus.present import discovery_section
from telemetry.prometheus.starting import SYNC, start_discovery
from telemetry.prometheus.views import look_in
from telemetry.readers.benchmarks.run_folders import Runs
from telemetry.readers.document import Document

TITLES = "Bring your data", "Confirm what Loadline found", "Pick a price"


def _context(request: HttpRequest, number: int) -> dict[str, Any]:
    steps = steps_of(user_of(request))
    return {"steps": steps, "step": steps[number - 1]}


def _page(request: HttpRequest, number: int, name: str, **more: Any) -> HttpResponse:
    """Back shows a step as it now stands. A refused form may be kept, or Back would have to send it again."""
    context = _context(request, number) | more
    response = page(request, TITLES[number - 1], template=f"start/{name}.html", **context)
    if request.method == "GET":
        add_never_cache_headers(response)
    return response


def _progress(request: HttpRequest, number: int, job: Job) -> HttpResponse:
    return progress_page(request, TITLES[number - 1], job, **_context(request, number))


def _tell(request: HttpRequest, job: Job, notes: list[str] | None = None) -> None:
    """A page that folds an import's warnings away gives `notes` for them."""
    if notes is not None and job.handler == waiting.IMPORT and job.result:
        notes += map(in_page_words, load(Imported, job.result).warnings)
    else:
        tell_of_job(request, job)
    if job.handler == LOOSEN:
        loosened = load(Loosened, job.result)
        Made(request).note_guesses(loosened.guesses)
        for note in loosened.notes:
            messages.warning(request, note)
    for source in job.result["sources"] if job.handler == SYNC else []:
        if source["error"]:
            messages.error(
                request, f"{source['name']} was not read in full, and will be tried again. {source['error']}"
            )


def _look(discovery: Discovery) -> Section:
    section = discovery_section(discovery)
    return replace(section, title=f"What {discovery.source} holds", folded=section.tone == "good")


def bring(request: HttpRequest) -> HttpResponse:
    if not user_of(request).has_role(Role.EDITOR):
        answer = "An editor brings in the data for a plan, in three steps. Your role can read the result."
        return page(request, "Welcome to Loadline", [Section(answer=answer)])
    is_source = "url" in request.POST
    connect = ConnectForm.of(request.POST if is_source else None)
    files = FilesForm(None if is_source else posted(request), request.FILES or None)
    if is_source:
        require(request, Role.ADMIN)
        if connect.is_valid():
            return look_in(request, save(connect, stamp_of(request)))
    elif saved(files, lambda: _take(request, files.cleaned_data["file"])):
        return redirect("start-found")
    return _page(request, 1, "bring", connect=connect, files=files)


@transaction.atomic
def _take(request: HttpRequest, uploads: list[Any]) -> bool:
    """A set-up file is applied at once, since it answers what the next step would ask."""
    user, others, said = user_of(request), list[tuple[str, IO[bytes]]](), []
    for upload in uploads:
        if upload.size > setup_text.MAX_CHARS or not setup_file.is_set_up(
            document := Document(upload.name, upload.file)
        ):
            others.append((upload.name, upload.file))
            continue
        result = applied(
            setup_file.apply(upload.name, document.text, role=user_of(request).role, stamp=stamp_of(request))
        )
        said.append(" ".join([f"{upload.name}:", result.answer, *result.warnings]))
    jobs = [waiting.start_reading(waiting.hold(others, user))] if others else []
    follow(request, *jobs, *map(start_discovery, Source.active().filter(survey=None) if said else []))
    for text in said:
        messages.success(request, text)
    return True


@needs(Role.EDITOR)
def state_demand(request: HttpRequest) -> HttpResponse:
    def add() -> bool:
        values, entries = dict(form.cleaned_data), Entries(Made(request), stamp_of(request))
        name = values.pop("name")
        entries.put("classes", name, values, Workload.objects.filter(name=name).first())
        return True

    form = DemandForm(posted(request))
    if saved(form, add):
        return redirect("start-found")
    intro = "For a service that has no traffic yet. Measured demand takes over once there are two weeks of it."
    return form_page(request, "State the expected demand", form, intro=intro, submit="Continue")


@needs(Role.EDITOR)
def confirm(request: HttpRequest) -> HttpResponse:
    if job := awaited(request, _tell):
        return _progress(request, 2, job)
    arguments = posted(request), user_of(request), Made(request), request.GET.get("source", "")
    screen = Screen(*arguments)
    if screen.files and not screen.classes and not any(form.is_usable for form in screen.files):
        for form in screen.files:
            messages.error(request, f"{form.file.name}: {form.problem}")
            form.file.delete()
        return redirect("start")
    if changed := [form for form in screen.files if form.changes_its_classes]:
        for form in changed:
            form.file.answers = form.answers
            form.file.save(update_fields=["answers"])
            waiting.read(form.file, Runs())
        screen = Screen(*arguments)
    if screen.is_valid():
        try:
            jobs, warnings = screen.save(stamp_of(request))
        except InputError as error:
            screen.form.add_error(None, f"{error} Nothing was saved.")
        else:
            follow(request, *jobs)
            for warning in warnings:
                messages.warning(request, warning)
            return redirect("start-price")
    looks = [each for each in map(last_discovery, Source.active()) if each]
    names = {"model": sorted(listed_models()), "device": [device.name for device in listed_devices()]}
    context: dict[str, Any] = {"screen": screen, "names": names, "looks": [_look(each) for each in looks]}
    return _page(request, 2, "confirm", has_pools=Pool.active().exists(), **context)


@needs(Role.EDITOR)
def price(request: HttpRequest) -> HttpResponse:
    notes: list[str] = []
    has_price_to_pick = Pool.active().filter(offer=None).exists()
    if job := awaited(request, partial(_tell, notes=notes if has_price_to_pick else None)):
        return _progress(request, 3, job)
    if request.method == "GET" and waiting.of(user_of(request)):
        messages.warning(request, "These files are not imported yet. Answer for them, or leave them out.")
        return redirect("start-found")
    made, error = Made(request), ""
    machines, asked = price_forms(posted(request), made), gaps.gap_forms(posted(request), made)
    if not machines and not asked and Pool.active().exists():
        return _to_the_plan(request, made)
    forms: list[PriceForm | gaps.GapForm] = [*machines, *asked]
    if request.method == "POST" and all(form.is_valid() for form in forms):
        try:
            with transaction.atomic():
                entries = Entries(made, stamp_of(request))
                for form in forms:
                    form.save(entries)
                entries.finish()
            return _to_the_plan(request, made)
        except InputError as refusal:
            error = f"{refusal} Nothing was saved."
    return _page(request, 3, "price", machines=machines, gaps=asked, error=error, notes=notes)


def _to_the_plan(request: HttpRequest, made: Made) -> HttpResponse:
    if made.guesses:
        follow(request, start_loosening(made.guesses, stamp_of(request)))
    return redirect("start-plan")


@needs(Role.EDITOR)
def arrive(request: HttpRequest) -> HttpResponse:
    """Waits for the plan, so that the first one shown is not an outdated one."""
    if job := awaited(request, _tell):
        return _progress(request, 3, job)
    traffic = gaps.served_traffic()
    as_of, why = gaps.day_to_plan_from(traffic)
    planned = latest_plan(as_of)
    if (job := planned.job) and not job.is_finished and "waited" not in request.GET:
        follow(request, job)
        return redirect(f"{request.path}?waited")
    for warning in filter(None, [why, *(gaps.contradictions(planned.result, traffic) if planned.result else [])]):
        messages.warning(request, warning)
    return redirect(reverse("plan") + (f"?as_of={as_of}" if as_of else ""))
