from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from capacity.display.blocks import Cell, Section, Tone, table
from capacity.display.units import plural
from capacity.jobs.models import Job
from capacity.jobs.running import cancel
from capacity.web.pages import is_panel, page

TONES: dict[str, Tone] = {"done": "good", "failed": "bad", "running": "warn"}


def job_list(request: HttpRequest) -> HttpResponse:
    routine = Job.objects.filter(key__startswith="schedule:", status=Job.Status.DONE)
    jobs = list(Job.objects.exclude(pk__in=routine).defer("arguments", "result").order_by("-pk")[:100])
    rows = [
        [
            Cell(job.title, url=reverse("job", args=[job.pk])),
            Cell(job.status, tone=TONES.get(job.status, "quiet")),
            timezone.localtime(job.created_at),
            job.error or job.step,
        ]
        for job in jobs
    ]
    listing = table(
        "The last 100 jobs",
        ["Job", "Status", ("Started", "time"), "Detail"],
        rows,
        empty="No jobs yet. Imports, syncs and reports appear here.",
        note="Scheduled jobs that went well are left out.",
    )
    answer = f"{plural(sum(not job.is_finished for job in jobs), 'job is', 'jobs are')} waiting or running."
    return page(request, "Jobs", [Section(answer=answer, blocks=[listing])])


def job_detail(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk)
    if job.status == Job.Status.DONE and job.next_url:
        return HttpResponseClientRedirect(job.next_url) if is_panel(request) else redirect(job.next_url)
    return page(request, job.title, template="jobs/job.html", job=job)


@require_POST
def job_cancel(request: HttpRequest, pk: int) -> HttpResponse:
    cancel(get_object_or_404(Job, pk=pk))
    return redirect("job", pk)


def job_progress(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "jobs/step.html", {"job": get_object_or_404(Job, pk=pk)})


def job_ended(request: HttpRequest, pk: int) -> HttpResponse:
    """Reloads the page that asks, once its job has ended."""
    if Job.objects.filter(pk=pk, finished_at=None).exists():
        return HttpResponse(status=204)
    return HttpResponseClientRefresh()
