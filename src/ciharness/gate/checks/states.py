"""What the words for a row's states mean, on a page and in a database."""

import re

from ciharness.database.column_names import is_status
from ciharness.gate.checks.listing import plain
from ciharness.gate.checks.own_row import OwnRows
from ciharness.gate.checks.persistence import Write
from ciharness.messages import Message, message

GOOD = (
    "approve approved accept accepted 通过 批准 同意",
    "confirm confirmed 确认",
    "complete completed done finish finished 完成",
    "pay paid 支付 付款",
    "ship shipped 发货",
    "resolve resolved 解决",
    "publish published 发布",
    "return returned 归还",
)
BAD = ("reject rejected decline declined deny denied 驳回 拒绝", "cancel cancelled canceled 取消", "void voided 作废")
WAITING = "pending waiting open 待处理 待审核 待审批 待确认 待支付 待付款 待就诊"
ASKS_TO_UNDO = re.compile(r"refund|cancellation|undo|revert|withdraw|cancel\w* request|退|撤|取消申请|取消中")


def _names(text: str, spellings: str) -> bool:
    said = plain(text)
    if re.search(r"\b(?:not|un|to be|awaiting|pending)\b|[未不待]", said):
        return False
    return any(f" {plain(word)} " in f" {said} " for word in spellings.split())


def is_state(label: str, value: str) -> bool:
    """Whether a label is the name of a stored state, in either language."""
    said, stored = (plain(text).replace(" ", "").removeprefix("已") for text in (label, value))
    alike = (spellings.split() for spellings in (*GOOD, *BAD, WAITING, "inprogress doing 进行中 处理中"))
    return bool(said) and (said == stored or (not said.isascii() and any(said in s and stored in s for s in alike)))


def contrary_state(label: str, write: Write, own: OwnRows) -> Message | None:
    """An “Approve” that rejects its row, or a “Cancel” that completes it."""
    meant = [spellings for spellings in (*GOOD, *BAD) if _names(label, spellings)]
    if len(meant) != 1 or ASKS_TO_UNDO.search(label.lower()):
        return None
    for change in (each for each in write.changes if each.new and each.old in own.rows):
        for name in filter(is_status, change.columns):
            old, new = str((change.old or {})[name]), str(change.row[name])
            known = [*write.schema[change.table][name].allowed, *(row[name] for row in write.before[change.table])]
            has_its_own = any(_names(str(value), meant[0]) for value in known)
            is_contrary = any(_names(new, spellings) for spellings in (BAD if meant[0] in GOOD else GOOD))
            # In a row that is in that state already, the button may take it back.
            is_plain = not (ASKS_TO_UNDO.search(plain(old)) or _names(old, meant[0]) or _names(new, meant[0]))
            if has_its_own and is_contrary and is_plain:
                return message("writes.rows.contrary", label=label, column=name, stored=new)
    return None
