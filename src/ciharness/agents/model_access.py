"""How an agent gets to its model. In the sandbox it has a stand-in for each key, and an address that swaps it."""

import os
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from urllib.parse import urlsplit

from ciharness.model.policy import Policy
from ciharness.sandbox.bubblewrap import PROXY_PORT
from ciharness.sandbox.model_proxy import ModelProxy
from ciharness.sandbox.seam import Access, current
from ciharness.system.secrets import model_keys

# A program may tell the kind of a key by its start.
_KIND_OF_KEY = re.compile(r"(sk-(ant-[a-z]{3}\d\d-)?)?")


@dataclass(frozen=True)
class ModelService:
    url: str
    key_variables: Sequence[str]
    headers: Mapping[str, str] = field(default_factory=dict)
    paths: str = ""


@dataclass(frozen=True)
class ModelAccess:
    url: str
    keys: dict[str, str]
    """By their variables."""
    swapped: bool


@contextmanager
def model_access(service: ModelService, policy: Policy) -> Iterator[ModelAccess]:
    """A key that the policy opens is handed over as it is, and so is the way to the service."""
    sandbox = current()
    keys = {name: key for name, key in model_keys().items() if name in service.key_variables}
    if not sandbox.confines or keys.keys() & set(policy.sandbox_env):
        handed = {name: key for name, key in keys.items() if not sandbox.confines or name in policy.sandbox_env}
        with sandbox.granting(Access(hosts=[service.url])):
            yield ModelAccess(service.url, handed, swapped=False)
        return
    stand_ins = {name: _stand_in(key) for name, key in keys.items()}
    # Read at each request, since a short-lived token may be renewed during a call.
    swaps = {stand_in: partial(_key_now, name) for name, stand_in in stand_ins.items()}
    port = next(port for port in count(PROXY_PORT + 1) if all(port not in grant.ports for grant in sandbox.grants))
    with sandbox.granting(Access(ports={port: ModelProxy(service.url, swaps, service.headers, service.paths)})):
        yield ModelAccess(f"http://127.0.0.1:{port}{urlsplit(service.url).path}", stand_ins, swapped=True)


def _stand_in(key: str) -> str:
    kind = _KIND_OF_KEY.match(key)
    return f"{kind[0] if kind else ''}ciharness-stand-in-{secrets.token_hex(16)}"


def _key_now(variable: str) -> str:
    return os.environ.get(variable, "").strip()
