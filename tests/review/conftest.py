import json
import threading
from datetime import UTC, datetime
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import time_machine
from aiosmtpd.controller import Controller
from django.test import Client

from capacity.accounts.models import User
from tests.review.company import CHAT, set_up, traffic
from tests.support.servers import free_port


@pytest.fixture
def clock():
    """clock("2026-04-01 06:00") moves to that time in UTC. It starts on 2 April 2026."""
    with time_machine.travel(datetime(2026, 4, 2, 9, tzinfo=UTC)) as traveller:
        yield lambda text: traveller.move_to(datetime.fromisoformat(text).replace(tzinfo=UTC))


@pytest.fixture
def people(db):
    roles = {"service": "editor", "engineer": "editor", "finance": "approver", "reader": "viewer"}
    return {name: User.objects.create_user(name, f"{name}@example.com", role=role) for name, role in roles.items()}


@pytest.fixture
def call(people):
    """call(person, "post", path, body) is that person's request to the API."""

    def call(person, method, path, body=None):
        client = Client()
        client.force_login(people[person])
        return client.generic(method.upper(), f"/api/v1/{path}", json.dumps(body or {}), "application/json")

    return call


@pytest.fixture
def march(db, clock):
    """March 2026, in which chat missed its target and needed more than its firm replicas."""
    set_up()
    traffic("2026-03-01", "2026-04-02", **CHAT)


class Mailbox:
    def __init__(self):
        self.messages, self.refuses, self.port = [], set(), free_port()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refuses:
            return "450 Try again later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def subjects(self, address):
        return [message["Subject"] for message in self.messages if message["To"] == address]


@pytest.fixture
def mailbox(settings):
    """A real SMTP server on loopback, which Loadline is set to use."""
    box = Mailbox()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", box.port
    server = Controller(box, hostname="127.0.0.1", port=box.port, ready_timeout=60)
    server.start()
    yield box
    server.stop()


@pytest.fixture
def webhook(settings):
    """A real HTTP server on loopback. It answers with `.status`, and keeps what it took in `.posts`."""

    class Hook(BaseHTTPRequestHandler):
        status, posts = 200, []

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if Hook.status == 200:
                Hook.posts.append(body)
            self.send_response(Hook.status)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        settings.LOADLINE_WEBHOOK_URL = f"http://127.0.0.1:{server.server_port}/hooks/s3cret"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield Hook
        server.shutdown()
