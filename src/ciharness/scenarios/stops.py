"""The two ways in which a step ends a scenario."""

from typing import ClassVar

from ciharness.model.scenario_result import ScenarioStatus


class Stop(Exception):
    status: ClassVar[ScenarioStatus]

    def __init__(self, actual: str, ref: int = 0) -> None:
        super().__init__(actual)
        self.actual = actual
        self.ref = ref
        """The element to mark in the picture."""


class Wrong(Stop):
    """The app gave a wrong result."""

    status = "failed"


class Unbound(Stop):
    """A name was not found, or what was seen proves nothing either way."""

    status = "unbound"
