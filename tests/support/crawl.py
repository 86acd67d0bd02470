"""Finding the site's pages by following its links."""

import re
from collections import deque
from html import unescape
from urllib.parse import parse_qs, urljoin, urlsplit

from django.urls import resolve

LINK = re.compile(r'(?:<a [^>]*?href|hx-get)="([/?][^"#]*)')


def crawl(get):
    """Yields (address, answer) for one address of each kind. `get(address)` follows redirects."""
    waiting, seen = deque(["/"]), {kind_of("/")}
    while waiting:
        answer = get(address := waiting.popleft())
        yield address, answer
        for link in LINK.findall(answer.text) if "html" in answer.headers["Content-Type"] else ():
            if (kind := kind_of(link := urljoin(address, unescape(link)))) not in seen:
                seen.add(kind)
                waiting.append(link)


def kind_of(address):
    """Its route, the kind of set-up entry that it is about, and the download that it asks for."""
    parts = urlsplit(address)
    match = resolve(parts.path)
    return match.route, match.kwargs.get("key"), "csv" in parse_qs(parts.query)
