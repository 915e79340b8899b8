"""From a REST request to its handler and back, checked against the description both ways."""

from dataclasses import dataclass, field
from urllib.parse import unquote, urlencode

from tests.support.github import description
from tests.support.github.access import Token, authorise
from tests.support.github.refusal import Refusal, found
from tests.support.github.state import State

HANDLERS = {}
OF_ANY_REPOSITORY = ("repos/get", "actions/get-workflow-access-to-repository")


@dataclass
class Call:
    hub: State
    token: Token
    path: dict
    query: dict
    body: object
    url: str = ""
    accept: str = ""

    @property
    def repository(self):
        return f"{self.path['owner']}/{self.path['repo']}".lower()

    def pick(self, records, key):
        """The record whose id is the path parameter `key`."""
        return found(next((each for each in records if str(each.id) == str(self.path[key])), None))

    def numbered(self, records, key):
        return found({str(number): each for number, each in records.items()}.get(str(self.path[key])))


@dataclass
class Answer:
    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


def handles(name, needs, *, role=None, query=()):
    """Registers the handler of an operation. `query` names the filters that it honours."""

    def register(handler):
        HANDLERS[name] = (handler, needs, role, {"page", "per_page", *query})
        return handler

    return register


def route(method, path):
    """The operation and its path parameters. The most literal route wins, as in `/commits/{ref}/status`."""
    matches = [
        (name, {key: unquote(value) for key, value in match.groupdict().items()})
        for name in HANDLERS
        if description.operation(name)["method"] == method and (match := description.path_pattern(name).fullmatch(path))
    ]
    return min(matches, key=lambda each: sum(map(len, each[1].values())), default=(None, {}))


def perform(name, call):
    handler, needs, role, filters = HANDLERS[name]
    described = description.operation(name)
    known = [call.hub.full_name.lower(), *(call.hub.others if name in OF_ANY_REPOSITORY else ())]
    if "repo" in call.path and call.repository not in known:
        raise Refusal(404, "Not Found")
    authorise(call.hub, call.token, needs, role)
    for key in call.query:
        if key not in described["query"] or key not in filters:
            call.hub.problems.append(f"{name}: the parameter {key} is unknown to GitHub or not modelled")
    if schema := described["body"]:
        if fault := description.fault_in(call.body, schema):
            raise Refusal(422, f"Invalid request.\n\n{fault}")
        call.hub.problems += [
            f"{name}: GitHub has no field {key}" for key in description.unknown_fields(call.body, schema)
        ]
    return _checked(name, described["answers"], handler(call))


def _checked(name, answers, result):
    answer = result if isinstance(result, Answer) else Answer(int(min(answers)), result)
    if not isinstance(answer.body, bytes) and (schema := answers[str(answer.status)]):
        answer.body = description.fit(answer.body, schema)
        fault = description.fault_in(answer.body, schema)
        assert not fault, f"{name} answered outside the description: {fault}"
    return answer


def page(call, records, view=lambda record: record, *, key=None, **more):
    """One page of a list, with its Link header. `key` names the list where GitHub wraps it in an object."""
    size, number = min(int(call.query.get("per_page", 30)), 100), int(call.query.get("page", 1))
    last = max(1, -(-len(records) // size))
    links = {"next": number + 1, "last": last} if number < last else {}
    links |= {"prev": number - 1, "first": 1} if number > 1 else {}
    header = ", ".join(f'<{call.url}?{urlencode(call.query | {"page": to})}>; rel="{rel}"' for rel, to in links.items())
    shown = [view(record) for record in records[(number - 1) * size : number * size]]
    body = {"total_count": len(records), key: shown, **more} if key else shown
    return Answer(200, body, {"Link": header} if header else {})


def ordered(call, records, default_direction):
    """Applies `since`, `sort` and `direction` to records that have time stamps."""
    stamp = "updated_at" if call.query.get("sort") == "updated" else "created_at"
    recent = [each for each in records if each.updated_at >= call.query.get("since", "")]
    descending = call.query.get("direction", default_direction) == "desc"
    return sorted(recent, key=lambda each: (getattr(each, stamp), each.id), reverse=descending)
