"""A push dismisses an approval, so a base that moves under an approved build is merged and checked off its branch."""

from ciharness.model.state import BuildState


def commit_to_keep(before: BuildState, tip: str, *, approved: bool) -> str | None:
    """The commit on which the branch may stay through this publish. `tip` is where it is now."""
    if tip != before.branch_tip:
        return None
    return before.approved_tip or (tip if approved and before.finished else None)


def keeping(before: BuildState, after: BuildState, kept: str | None) -> BuildState:
    """The branch follows the head again as soon as there is more to do than to check."""
    has_work = any(item.pending or item.findings for item in after.work_items)
    ruled = (after.amendments, after.waivers) != (before.amendments, before.waivers)
    stays = not (has_work or ruled or after.head.commit == kept)
    return after.model_copy(update={"approved_tip": kept if stays else None})
