"""Git's smart HTTP protocol, served by `git http-backend`."""

from urllib.parse import urlencode

from tests.support.github import merging
from tests.support.github.access import authorise
from tests.support.github.refusal import Refusal
from tests.support.github.routing import Answer


def operation_of(request):
    """Only the request that carries a push is "git/push", and only the first of a fetch is "git/fetch"."""
    if request.path.endswith("/git-receive-pack") and request.body != b"0000":
        return "git/push"
    return "git/fetch" if request.query.get("service") == "git-upload-pack" else "git/negotiate"


def serve(hub, token, request, rest):
    pushing = "git-receive-pack" in (request.query.get("service"), rest.lstrip("/"))
    if token is None and (pushing or hub.private):
        raise Refusal(401, "Authentication required", headers={"WWW-Authenticate": 'Basic realm="GitHub"'})
    if token:
        try:
            authorise(hub, token, "contents:write" if pushing else "contents:read")
        except Refusal:
            raise Refusal(403, f"Permission to {hub.full_name}.git denied to {token.login}.") from None
    before = hub.git.refs() if operation_of(request) == "git/push" else None
    env = {
        "GIT_PROJECT_ROOT": str(hub.git.path.parent),
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        "PATH_INFO": f"/{hub.git.path.name}{rest}",
        "REQUEST_METHOD": request.method,
        "QUERY_STRING": urlencode(request.query),
        "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        "CONTENT_LENGTH": str(len(request.body)),
        "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        "WORKFLOW_TOKEN": "1" if token and token.of_workflow else "",
    }
    head, _, body = hub.git.run("http-backend", stdin=request.body, env=env).stdout.partition(b"\r\n\r\n")
    if before is not None:
        merging.refs_moved(hub, token, before)
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return Answer(int(headers.pop("Status", "200")[:3]), body, headers)
