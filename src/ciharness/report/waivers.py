"""The waivers that a build's reports must name."""

from ciharness.model.app_file import AppFile, Waiver
from ciharness.model.state import BuildState


def waivers_in_force(state: BuildState, app: AppFile | None) -> list[Waiver]:
    """Those of the app file, and those of this build's rulings."""
    return list({waiver.id: waiver for waiver in [*(app.waivers if app else []), *state.waivers]}.values())
