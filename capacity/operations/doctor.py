"""Whether an installation is well. Each finding that is not fine says what to do."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

import requests
from django.conf import settings
from django.core import checks, mail
from django.db import connection
from django.utils import timezone
from django.utils.module_loading import import_string
from kombu.exceptions import OperationalError

from capacity.accounts.models import Role
from capacity.database import prepared
from capacity.display.blocks import Cell, Section, Tone, table
from capacity.display.units import duration, listed, number, plural
from capacity.errors import LoadlineError
from capacity.jobs.leases import LEASE
from capacity.jobs.models import Job
from capacity.models import Installation
from capacity.parts import parts

LOW_DISK_BYTES = 2**30
DISCOVERY = "/.well-known/openid-configuration"
TONES: dict[str, Tone] = {"fine": "good", "warning": "warn", "problem": "bad"}


@dataclass(frozen=True)
class Checkup:
    name: str
    status: Literal["fine", "warning", "problem"]
    detail: str


def examine() -> list[Checkup]:
    found = [_settings(), _disk(), _queue(), *_mail(), *_single_sign_on()]
    try:
        with prepared():
            found += [Checkup("database", "fine", f"{connection.display_name}, migrated."), _workers(), _jobs()]
            found += [each for part in parts() for name in part.checkups for each in import_string(name)()]
    except LoadlineError as error:
        found.append(Checkup("database", "problem", str(error)))
    return found


def section(checkups: list[Checkup]) -> Section:
    problems = [checkup.name for checkup in checkups if checkup.status == "problem"]
    rows = [[each.name, Cell(each.status, tone=TONES[each.status]), each.detail] for each in checkups]
    answer = f"There is a problem with: {listed(problems)}." if problems else "No problem was found."
    return Section(answer=answer, blocks=[table("", ["Check", "Status", "Detail"], rows)])


def _settings() -> Checkup:
    raised = [each for each in checks.run_checks(include_deployment_checks=True) if not each.is_silenced()]
    if not raised:
        return Checkup("settings", "fine", f"Links lead to {settings.LOADLINE_URL}.")
    status: Literal["problem", "warning"] = "problem" if any(each.is_serious() for each in raised) else "warning"
    advice = "Use an https LOADLINE_URL and a long DJANGO_SECRET_KEY."
    return Checkup("settings", status, f"Django reports {listed([str(each.id) for each in raised])}. {advice}")


def _disk() -> Checkup:
    if not os.access(settings.LOADLINE_HOME, os.W_OK):
        return Checkup("disk", "problem", f"LOADLINE_HOME, {settings.LOADLINE_HOME}, cannot be written by this user.")
    free_bytes = shutil.disk_usage(settings.LOADLINE_HOME).free
    detail = f"{number(free_bytes / 2**30)} GB is free in {settings.LOADLINE_HOME}."
    return Checkup("disk", "warning" if free_bytes < LOW_DISK_BYTES else "fine", detail)


def _queue() -> Checkup:
    from capacity.jobs.celery import app

    try:
        with app.connection_for_write(connect_timeout=5) as broker:
            broker.ensure_connection(max_retries=0)
    except OperationalError as error:
        return Checkup("queue", "problem", f"CELERY_BROKER_URL cannot be reached: {error}")
    return Checkup("queue", "fine", "The broker answers." if settings.CELERY_BROKER_URL else "Files on this machine.")


def _mail() -> Iterator[Checkup]:
    if settings.EMAIL_HOST:
        try:
            with mail.get_connection():
                yield Checkup("mail", "fine", f"{settings.EMAIL_HOST} answers.")
        except OSError as error:
            yield Checkup("mail", "problem", f"LOADLINE_EMAIL_URL cannot be used: {error}")


def _single_sign_on() -> Iterator[Checkup]:
    if settings.OIDC_ISSUER:
        faults = " ".join(_sign_on_faults())
        fine = f"The provider answers, and {plural(len(settings.OIDC_ROLES), 'group')} can sign in."
        yield Checkup("single sign-on", "problem" if faults else "fine", faults or fine)


def _sign_on_faults() -> Iterator[str]:
    roles = set(settings.OIDC_ROLES.values())
    if not roles or not roles <= set(Role.values):
        yield f"Write LOADLINE_OIDC_ROLES as group=role,group=role. The roles are {listed(Role.values)}."
    if not settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"][0]["client_id"]:
        yield "Set LOADLINE_OIDC_CLIENT_ID."
    address = f"{settings.OIDC_ISSUER.rstrip('/').removesuffix(DISCOVERY)}{DISCOVERY}"
    try:
        answer = requests.get(address, timeout=5)
        answer.raise_for_status()
        answer.json()["authorization_endpoint"]
    except (requests.JSONDecodeError, KeyError, TypeError):
        yield f"LOADLINE_OIDC_ISSUER cannot be used: {address} does not describe an OpenID provider."
    except requests.RequestException as error:
        yield f"LOADLINE_OIDC_ISSUER cannot be used: {error}"


def _workers() -> Checkup:
    advice = "Start `loadline serve`, or `loadline scheduler` and `loadline worker`."
    if (ticked_at := Installation.current().ticked_at) is None:
        return Checkup("workers", "warning", f"No scheduled work has run yet. {advice}")
    silence = timezone.now() - ticked_at
    detail = f"Scheduled work last ran {duration(silence.total_seconds())} ago."
    if silence < 2 * LEASE:
        return Checkup("workers", "fine", detail)
    # A laptop is not always serving, but a deployment with a broker is meant to be.
    return Checkup("workers", "problem" if settings.CELERY_BROKER_URL else "warning", f"{detail} {advice}")


def _jobs() -> Checkup:
    recent = Job.objects.filter(in_process=False, finished_at__gt=timezone.now() - timedelta(days=1))
    if failed := recent.filter(status=Job.Status.FAILED).count():
        return Checkup("jobs", "warning", f"{plural(failed, 'job')} failed in the last day. See the Jobs page.")
    return Checkup("jobs", "fine", "None failed in the last day.")
