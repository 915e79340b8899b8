"""What the adapters of the vendors' programs share: the version, the key and the meaning of an HTTP status."""

import re
from dataclasses import dataclass
from http import HTTPStatus

from packaging.version import Version

from ciharness.errors import BadInput, MissingTool
from ciharness.messages import message
from ciharness.model.agent_call import FailureKind
from ciharness.system import process
from ciharness.system.secrets import model_keys


@dataclass(frozen=True)
class VendorCli:
    program: str
    package: str
    """Its name on npm."""
    minimum: str
    """The version that the adapter is tested with. An older one may ignore the options that keep a call safe."""
    key_variables: tuple[str, ...]
    """The first that is set is used."""

    def check(self) -> None:
        install = message("agents.program.install", package=self.package, version=self.minimum)
        process.require(self.program, install)
        said = process.probe([self.program, "--version"])
        version = re.search(r"\d+\.\d+\.\d+", said.tail) if said.status == 0 else None
        if version is None:
            cause = message("agents.program.no_version", program=self.program, said=said.tail.strip()[-500:])
            raise MissingTool(cause, install)
        if Version(version[0]) < Version(self.minimum):
            cause = message("agents.program.too_old", program=self.program, version=version[0], minimum=self.minimum)
            raise MissingTool(cause, install)

    def key(self) -> tuple[str, str]:
        """The variable and its value."""
        keys = model_keys()
        for name in self.key_variables:
            if name in keys:
                return name, keys[name]
        raise BadInput(
            message("agents.program.no_key", program=self.program),
            message("agents.program.set_key", names=self.key_variables),
        )


def kind_of_status(status: int) -> FailureKind:
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.PAYMENT_REQUIRED, HTTPStatus.FORBIDDEN):
        return "auth-failed"
    if status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS) or status >= 500:
        return "overloaded"
    return "crashed"
