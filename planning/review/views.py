from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from capacity.accounts.access import needs, user_of
from capacity.accounts.models import Role
from capacity.display.blocks import Cell, Link, Section, table
from capacity.models import Installation
from capacity.times import add_months, parse_month
from capacity.web.pages import download, form_page, page, posted
from planning.review import meeting, present
from planning.review.drafting import draft
from planning.review.forms import ActionForm, DraftForm, ReviewForm
from planning.review.models import Action, Decision, Review
from planning.review.report import as_pdf


def review_list(request: HttpRequest) -> HttpResponse:
    form = DraftForm(posted(request), initial={"month": f"{add_months(Installation.current().today(), -1):%Y-%m}"})
    if form.is_valid():
        return redirect(draft(parse_month(form.cleaned_data["month"], "month")))
    rows = [
        [
            Cell(str(r), url=r.get_absolute_url()),
            Cell("approved", tone="good") if r.approved_at else Cell("draft", tone="warn"),
            r.owner and str(r.owner),
        ]
        for r in Review.objects.defer("evidence", "sections").select_related("owner").order_by("-month")
    ]
    listing = table("Reviews", ["Month", "Status", "Owner"], rows, empty="None yet. Draft the first one below.")
    section = Section(answer="Each month's review is drafted when the month ends.", blocks=[listing])
    return form_page(request, "Reviews", form, sections=[section], heading="Draft a review", submit="Draft")


def review_page(request: HttpRequest, month: str) -> HttpResponse:
    review, user = _review(month), user_of(request)
    actions, buttons = [Link("PDF", reverse("review-pdf", args=[month]))], {}
    if not review.approved_at and user.has_role(Role.EDITOR):
        actions += [
            Link("Edit", reverse("review-edit", args=[month])),
            Link("Add action", reverse("action-add", args=[month])),
        ]
    if not review.approved_at and user.has_role(Role.APPROVER):
        for decision in review.decisions.filter(status=Decision.Status.OPEN):
            for verb, status in (("Accept", "accepted"), ("Defer", "deferred")):
                buttons[f"{verb} {decision.subject}"] = reverse("decide", args=[decision.pk, status])
        buttons["Approve"] = reverse("review-approve", args=[month])
    if user.has_role(Role.EDITOR):
        buttons |= {
            f"Done: {a.title}": reverse("action-done", args=[a.pk]) for a in review.actions.filter(done_on=None)
        }
    return page(
        request, str(review), present.sections(review), kicker="Monthly review", actions=actions, buttons=buttons
    )


@needs(Role.EDITOR)
def edit(request: HttpRequest, month: str) -> HttpResponse:
    form = ReviewForm(posted(request), instance=_review(month))
    if form.is_valid():
        with meeting.editing(form.instance):
            form.instance.save(update_fields=["owner", "notes"])
        return redirect(form.instance)
    return form_page(request, f"Edit {form.instance}", form)


@needs(Role.EDITOR)
def add_action(request: HttpRequest, month: str) -> HttpResponse:
    form = ActionForm(posted(request), instance=Action(review=_review(month)))
    if form.is_valid():
        meeting.add_action(form.instance)
        return redirect(form.instance.review)
    return form_page(request, "Add action", form)


@require_POST
def action_done(request: HttpRequest, pk: int) -> HttpResponse:
    Action.objects.filter(pk=pk, done_on=None).update(done_on=Installation.current().today())
    return redirect(get_object_or_404(Action, pk=pk).review)


@needs(Role.APPROVER)
@require_POST
def decide(request: HttpRequest, pk: int, status: str) -> HttpResponse:
    decision = get_object_or_404(Decision, pk=pk)
    meeting.decide(decision, status)
    return redirect(decision.review)


@needs(Role.APPROVER)
@require_POST
def approve(request: HttpRequest, month: str) -> HttpResponse:
    meeting.approve(review := _review(month), by=user_of(request))
    return redirect(review)


def pdf(request: HttpRequest, month: str) -> HttpResponse:
    return download(as_pdf(_review(month)), f"capacity-review-{month}.pdf", "application/pdf")


def _review(month: str) -> Review:
    return get_object_or_404(Review, month=parse_month(month, "month"))
