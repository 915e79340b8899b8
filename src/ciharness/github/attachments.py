"""Downloading what is attached to an issue. The bytes are only stored here, and no token goes with a request.

In a private repository an attachment's address needs a person's session. The issue's HTML has a signed address for each
image, good for a few minutes. Other files have none, and so cannot be had.
"""

import html
import mimetypes
import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import unquote, urlsplit

import requests

from ciharness.github.client import Client
from ciharness.github.workflow_run import WorkflowRun
from ciharness.messages import Message, message
from ciharness.model.attachment import MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS, MOCK_UPS, Enclosures, suffix_of, unread

OLD_IMAGES = "https://user-images.githubusercontent.com"
SIGNED_IMAGES = "https://private-user-images.githubusercontent.com"
AS_HTML = {"Accept": "application/vnd.github.html+json"}
# An image, as the markup filter leaves it.
SHOWN_IMAGE = re.compile(r"(?:!\[\]\(<?|<img )(https?://[^\s()<>]+)", re.IGNORECASE)


class NotDownloaded(Exception):
    def __init__(self, why: Message) -> None:
        super().__init__(why)
        self.why = why


def attached_in(text: str, repository_url: str) -> list[str]:
    server, repository = re.escape(repository_url.rsplit("/", 2)[0]), re.escape(repository_url)
    roots = rf"(?:{server}/user-attachments|{repository})/(?:assets|files)|{re.escape(OLD_IMAGES)}"
    found = re.findall(rf"(?:{roots})/[\w%.~+/-]*[\w%]", text, re.ASCII)
    return list(dict.fromkeys(address for address in found if ".." not in unquote(address).split("/")))


def download_attachments(run: WorkflowRun, requirement: str, posts: Sequence[str], enclosures: Enclosures) -> None:
    """`posts` are the API's routes to the issue and the comments that the requirement is made of."""
    addresses = attached_in(requirement, run.repository_url)
    signed = [each for post in posts for each in _signed_in(run, post)] if addresses else []
    for number, address in enumerate(addresses, 1):
        name = unquote(posixpath.basename(address))
        try:
            if number > MAX_ATTACHMENTS:
                raise NotDownloaded(message("attachment.many", count=MAX_ATTACHMENTS))
            kind, content = _download(run.client, next((s for s in signed if name in urlsplit(s).path), address))
            if kind == "text/html" and suffix_of(name) not in MOCK_UPS:
                raise NotDownloaded(message("attachment.private"))  # The page that asks to sign in.
            name = name if suffix_of(name) else f"image-{number}{_suffix_for(kind)}"
            if why := enclosures.refusal(name, len(content)):
                raise NotDownloaded(why)
            enclosures.add(name, address, content)
        except NotDownloaded as fault:
            enclosures.unread.append(unread(address, fault.why))
    elsewhere = [address for address in dict.fromkeys(SHOWN_IMAGE.findall(requirement)) if address not in addresses]
    enclosures.unread += [unread(address, message("attachment.elsewhere")) for address in elsewhere]


def _suffix_for(kind: str) -> str:
    return ".webp" if kind == "image/webp" else mimetypes.guess_extension(kind) or ""


def _signed_in(run: WorkflowRun, route: str) -> list[str]:
    client, hosts = run.client, (f"{SIGNED_IMAGES}/", f"{run.variable('GITHUB_SERVER_URL')}/")
    post = client.read(
        "show_the_issue",
        lambda: client.api.requester.requestJsonAndCheck("GET", f"{client.repo.url}/{route}", headers=dict(AS_HTML))[1],
    )
    sources = map(html.unescape, re.findall(r'\ssrc="([^"]+)"', post.get("body_html") or ""))
    return [source for source in sources if source.startswith(hosts) and "jwt=" in source]


def _download(client: Client, address: str) -> tuple[str, bytes]:
    """Its media type, and at most a little more than an attachment may hold."""
    for pause in (*client.patience.pauses, None):
        with (
            suppress(requests.RequestException),
            requests.get(address, stream=True, timeout=client.patience.timeout) as got,
        ):
            if got.status_code in (401, 403, 404):
                raise NotDownloaded(message("attachment.private"))
            got.raise_for_status()
            content = bytearray()
            for chunk in got.iter_content(2**20):
                content += chunk
                if len(content) > MAX_ATTACHMENT_BYTES:
                    break
            return got.headers.get("Content-Type", "").partition(";")[0], bytes(content)
        if pause is not None:
            client.patience.sleep(pause)
    raise NotDownloaded(message("attachment.unreachable"))
