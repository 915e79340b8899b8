"""The requirement's attachments, laid out for the agents that have a use for them."""

from dataclasses import dataclass, field

from ciharness.jobs.attachment_text import UnreadableAttachment, text_of
from ciharness.jobs.context import JobContext
from ciharness.jobs.work_tree import inputs_folder
from ciharness.messages import Message, message
from ciharness.model.attachment import DOCUMENT_KINDS, IMAGES, Attachment, suffix_of, unread
from ciharness.model.job import CODE_BLIND_ROLES, Job


@dataclass
class LaidOut:
    files: dict[str, list[str]] = field(default_factory=dict)
    """For what the requirement calls an attachment, the paths to open."""
    unread: list[Message] = field(default_factory=list)


def lay_out_attachments(job: Job, place: JobContext) -> LaidOut:
    state, laid_out = place.state, LaidOut()
    feature = state.features.get(job.subject)
    if job.stage == "reply" or (feature and not feature.frontend and not state.short):
        return laid_out
    for attachment in state.attachments:
        try:
            _lay_out(attachment, place, laid_out, blind=job.stage in CODE_BLIND_ROLES)
        except UnreadableAttachment as fault:
            laid_out.unread.append(unread(attachment.source, fault.why))
    return laid_out


def _lay_out(attachment: Attachment, place: JobContext, laid_out: LaidOut, *, blind: bool) -> None:
    """A code-blind role gets the text alone."""
    name, suffix = attachment.name, suffix_of(attachment.name)
    original = f"{place.state.attachment_folder}/{name}"
    content = place.repository.read(place.state.head.commit, original)
    if content is None:
        raise UnreadableAttachment(message("attachment.gone"))
    folder = inputs_folder(place.tree) / "attachments" / name
    text = text_of(name, content, None if blind else folder)
    if text and (blind or suffix in DOCUMENT_KINDS):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "text.txt").write_text(text, encoding="utf-8")
    if not text and suffix not in IMAGES:
        laid_out.unread.append(unread(attachment.source, message("attachment.no_text")))
    made = sorted(path.relative_to(place.tree).as_posix() for path in folder.glob("*"))
    if paths := [*made, *([] if blind or suffix == ".docx" else [original])]:
        laid_out.files[attachment.source] = paths
