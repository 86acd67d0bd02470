"""The HTTP side of a source: its credentials, and what counts as a whole answer."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from pydantic_core import from_json

from capacity.errors import LoadlineError
from telemetry.fleet.models import Source
from telemetry.fleet.models.sources import SECRET_PREFIX

TOO_LARGE = ("too many", "exceed", "limit", "memory", "too large", "too long")
NOT_PROMETHEUS = "something that is not Prometheus's JSON"


class SourceError(LoadlineError):
    def __init__(self, source: Source, problem: str) -> None:
        super().__init__(f"The source {source.name} {problem}")
        self.source = source


class TooLargeError(SourceError):
    """A shorter range may succeed."""


class TooSlowError(TooLargeError):
    pass


def session_for(source: Source) -> requests.Session:
    session = requests.Session()
    session.trust_env = False  # or a .netrc would supply credentials
    session.proxies = requests.utils.get_environ_proxies(source.url)
    session.max_redirects = 3
    if source.tenant:
        session.headers[source.tenant_header] = source.tenant
    if source.token_env:
        session.headers["Authorization"] = f"Bearer {_secret(source, source.token_env)}"
    if source.username:
        session.auth = (source.username.encode(), _secret(source, source.password_env).encode())  # type: ignore[assignment]
    if source.ca_file:
        if not Path(source.ca_file).is_file():
            raise SourceError(source, f"needs the CA file {source.ca_file}, which is not on this machine.")
        session.verify = source.ca_file
    session.hooks["response"].append(lambda response, **_: _check(source, response))
    return session


def _secret(source: Source, name: str) -> str:
    if not name.startswith(SECRET_PREFIX) or not (secret := os.environ.get(name, "").strip()):
        raise SourceError(source, f"needs the environment variable {name}, which is not set for this process.")
    return secret


def unreachable(source: Source, error: Exception) -> SourceError:
    """The error's own text is left out, since it can hold a header."""
    if isinstance(error, requests.exceptions.SSLError):
        return SourceError(
            source, "has a certificate that could not be verified, or does not speak TLS. Set its CA file."
        )
    if isinstance(error, requests.ReadTimeout) or "ReadTimeoutError" in repr(error):
        return TooSlowError(source, f"did not answer within {source.timeout_s} s.")
    if isinstance(error, requests.TooManyRedirects):
        return SourceError(source, "redirects in a loop, as a login page can.")
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return TooSlowError(source, "broke off its answer.")
    return SourceError(source, f"could not be reached at {source.url} ({type(error).__name__}).")


def _check(source: Source, response: requests.Response) -> None:
    if response.is_redirect:
        return _check_redirect(source, urljoin(response.url, response.headers["Location"]))
    body, status = _body(response), response.status_code
    said = str(body.get("error", "")).replace("\0", "")[:300]
    if status in (401, 403):
        raise SourceError(source, f"refused the credentials ({status}). Check its token, username and tenant.")
    if status in (503, 504):
        raise TooSlowError(source, f"is not ready, or timed out ({status}). {said}".strip())
    if status in (413, 422) or any(words in said.lower() for words in TOO_LARGE):
        raise TooLargeError(source, f"refused a query ({status}). {said}".strip())
    if status == 404:
        raise SourceError(source, "has no query API at that address (404). Mimir's is under /prometheus.")
    if status != 200 or body.get("status") == "error":
        raise SourceError(source, f"answered {status} with {said or NOT_PROMETHEUS}.")
    if body.get("status") != "success":
        raise SourceError(source, f"answered with {NOT_PROMETHEUS}, such as a login page.")
    if doubts := _doubts(body):
        raise SourceError(source, f"gave a partial answer, which was not stored: {doubts[:300]}")
    response.json = lambda **_: body  # type: ignore[method-assign]  # so that it is parsed only once
    return None


def _body(response: requests.Response) -> dict[str, Any]:
    try:
        body = from_json(response.content, cache_strings="keys")
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _doubts(body: dict[str, Any]) -> str:
    """Prometheus 2.48 to 2.53 put their remarks on a query's style among the warnings."""
    warnings = body.get("warnings") or []
    texts = [str(warning) for warning in (warnings if isinstance(warnings, list) else [warnings])]
    texts = [text.replace("\0", "") for text in texts if not text.startswith("PromQL info")]
    return "; ".join(texts) or ("it is marked isPartial." if body.get("isPartial") else "")


def _check_redirect(source: Source, url: str) -> None:
    here, there = urlsplit(source.url), urlsplit(url)
    if here.netloc.lower() != there.netloc.lower() or there.scheme not in (here.scheme, "https"):
        raise SourceError(
            source,
            f"redirects to another host ({there.scheme}://{there.netloc.rpartition('@')[2]}), which is not followed. "
            "If that is a login page, give the source a token. If it is the server, use that address.",
        )
