"""What the adapters of the vendors' programs share: the version, the key and the meaning of an HTTP status."""

import re
from dataclasses import dataclass
from http import HTTPStatus

from ciharness.errors import BadInput, MissingTool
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
        install = f"Install it with `npm install --global {self.package}@{self.minimum}`."
        process.require(self.program, install)
        said = process.probe([self.program, "--version"])
        version = re.search(r"\d+\.\d+\.\d+", said.tail) if said.status == 0 else None
        if version is None:
            raise MissingTool(f"`{self.program} --version` gave no version: {said.tail.strip()[-500:]}", install)
        if _numbers(version[0]) < _numbers(self.minimum):
            raise MissingTool(f"`{self.program}` is version {version[0]}; {self.minimum} or later is needed.", install)
        self.key()

    def key(self) -> tuple[str, str]:
        """The variable and its value."""
        keys = model_keys()
        for name in self.key_variables:
            if name in keys:
                return name, keys[name]
        raise BadInput(
            f"There is no key for `{self.program}`. A login stored by `{self.program}` itself is not used.",
            f"Set one of {', '.join(self.key_variables)}: in the environment, or on GitHub as a repository secret.",
        )


def kind_of_status(status: int) -> FailureKind:
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.PAYMENT_REQUIRED, HTTPStatus.FORBIDDEN):
        return "auth-failed"
    if status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS) or status >= 500:
        return "overloaded"
    return "crashed"


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
