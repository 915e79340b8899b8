"""Files attached to an issue. In a private repository only an image can be had, at its signed address."""

import html
import mimetypes
import re
import uuid
from urllib.parse import quote

from tests.support.github.refusal import Refusal
from tests.support.github.routing import Answer

SIGNATURE = "signed"


def attach(hub, name, content):
    """Returns the Markdown that the editor inserts."""
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    is_image = kind.startswith("image/")
    place = f"assets/{uuid.UUID(int=hub.next_id())}" if is_image else f"files/{hub.next_id()}/{quote(name)}"
    hub.attachments[place] = (kind, content)
    address = f"{hub.url}/user-attachments/{place}"
    return f'<img width="90" height="60" alt="Image" src="{address}" />' if is_image else f"[{name}]({address})"


def with_html(call, view):
    """The media type decides which of the two bodies is sent."""
    if ".html" not in call.accept:
        return view
    images = re.findall(r"/user-attachments/assets/([\w-]+)", view["body"] or "")
    sources = [html.escape(f"{call.hub.url}/_images/1/2-{image}.png?jwt={SIGNATURE}") for image in images]
    rest = {key: value for key, value in view.items() if key != "body"}
    return rest | {"body_html": "".join(f'<img src="{source}">' for source in sources)}


def serve(hub, request):
    if signed := re.fullmatch(r"/_images/1/2-([\w-]+)\.png", request.path):
        place, allowed = f"assets/{signed[1]}", request.query.get("jwt") == SIGNATURE
    else:
        place, allowed = request.path.removeprefix("/user-attachments/"), not hub.private
    if not allowed or place not in hub.attachments:
        raise Refusal(404, "Not Found")
    kind, content = hub.attachments[place]
    return Answer(200, content, {"Content-Type": kind})
