"""Which fields belong to which button, with or without a <form>."""

from collections.abc import Iterable

from ciharness.browser import words
from ciharness.browser.snapshot import Screen, Widget
from ciharness.browser.words import hints, says, spaced
from ciharness.messages import message


def is_button(widget: Widget) -> bool:
    return widget.kind in ("button", "pointer") and not (widget.pager or widget.menu or widget.toast)


def _submits(button: Widget) -> bool:
    return button.type == "submit" and bool(button.form)


def is_search(button: Widget) -> bool:
    edits_filters = words.ADD.match(button.name) or words.DELETE.match(button.name)
    return is_button(button) and says(button, words.SEARCH) and not (says(button, words.RESET) or edits_filters)


def is_save(button: Widget) -> bool:
    """A button that ends a form, as against one that may only add a line to it."""
    if (
        not is_button(button)
        or is_search(button)
        or any(says(button, no) for no in (words.CANCEL, words.RESET, words.DELETE))
    ):
        return False
    named = any(says(button, meaning) for meaning in (words.SAVE, words.CONFIRM, words.LOGIN))
    return named or bool({"save", "submit"} & set(spaced(button.testid).split()[-2:]))


def is_add(button: Widget) -> bool:
    if not is_button(button) or is_save(button) or is_search(button):
        return False
    other = any(says(button, no) for no in (words.CANCEL, words.RESET, words.DELETE))
    return says(button, words.ADD) or (_submits(button) and not other)


def looks_like_filter(field: Widget) -> bool:
    marks = " ".join([field.name, field.placeholder, spaced(field.testid), spaced(field.field)])
    unfiltered = field.kind == "select" and words.FILTER_HINT.search(field.value or field.placeholder)
    named = words.SEARCH.search(marks) or words.FILTER_HINT.search(field.placeholder)
    return bool(unfiltered or (field.type == "search" and field.kind == "text") or named)


def _may_serve(button: Widget, field: Widget) -> bool:
    foreign_form = button.form and button.form != field.form
    foreign_row = button.row and button.row != field.row
    return button.layer == field.layer and button.shell == field.shell and not foreign_form and not foreign_row


def distance(widget: Widget, other: Widget) -> int:
    """How far out from `widget` one goes to find `other` too."""
    return next((step for step, ancestor in enumerate(widget.ancestors) if ancestor in other.ancestors), 99)


def _remoteness(widget: Widget, button: Widget) -> tuple[int, bool]:
    return distance(widget, button), not _submits(button)


def nearest(widget: Widget, others: Iterable[Widget]) -> Widget | None:
    return min(others, key=lambda other: _remoteness(widget, other), default=None)


class Forms:
    """The forms of one screen."""

    def __init__(self, screen: Screen) -> None:
        self._widgets = screen.reachable
        buttons = [widget for widget in self._widgets if is_button(widget)]
        self._saves = [button for button in buttons if is_save(button)]
        self._adds = [button for button in buttons if is_add(button)]
        self._searches = [button for button in buttons if is_search(button)]
        fields = [widget for widget in self._widgets if widget.is_field and not widget.pager]
        self._owners = {field.ref: owner for field in fields if (owner := self._owner(field))}

    def owner(self, field: Widget) -> Widget | None:
        """The button that saves the field, or searches by it."""
        return self._owners.get(field.ref)

    def fields(self, button: Widget) -> list[Widget]:
        return [widget for widget in self._widgets if (owner := self.owner(widget)) and owner.ref == button.ref]

    def saved_by(self, button: Widget) -> list[Widget]:
        """Its own fields, or those of the form whose other ending it is, as in “Save as draft”."""
        if fields := self.fields(button):
            return fields
        twins = [save for save in self._saves if save.ref != button.ref and distance(button, save) == 0]
        return self.fields(twins[0]) if twins and is_save(button) and not button.row else []

    def adders(self, save: Widget) -> list[Widget]:
        """The buttons that add a line to its form."""
        fields = self.saved_by(save)
        reach = max((distance(save, field) for field in fields), default=-1)
        forms = {field.form for field in fields} - {0}
        return [
            button
            for button in self._adds
            if button.ref != save.ref
            and button.layer == save.layer
            and says(button, words.ADD)
            and not self.fields(button)
            and (button.layer or button.form in forms or (not forms and distance(save, button) <= reach))
        ]

    def has_other_save(self, button: Widget) -> bool:
        return any(save.ref != button.ref and not save.row for save in self._saves)

    def _owner(self, field: Widget) -> Widget | None:
        save, add, search = (
            nearest(field, (button for button in buttons if _may_serve(button, field)))
            for buttons in (self._saves, self._adds, self._searches)
        )
        in_list = bool(field.row or field.header)
        if search and not in_list:
            rivals = [distance(field, rival) for rival in (save, add) if rival]
            same_form = field.form == search.form
            if (
                same_form
                and distance(field, search) <= min(rivals, default=3)
                and not (save and _submits(save) and field.form)
            ):
                return search
        bound = bool(save and field.form and save.form == field.form)
        if looks_like_filter(field) and not bound and not (save and field.layer and field.kind != "text"):
            return None
        if add and not in_list and not field.layer and not bound:
            own_form = _submits(add) and add.form == field.form
            beside = distance(field, add) <= 2 and not (save and distance(field, save) <= distance(field, add) + 1)
            if own_form or (beside and not (save and field.form)):
                return add
        if save and (field.layer or bound or not in_list or save.row or field.kind != "checkbox"):
            return save
        return add if add and field.layer and not in_list else None


def is_login(fields: Iterable[Widget], button: Widget) -> bool:
    logs_in = says(button, words.LOGIN) and not says(button, words.ABOUT_LOGINS)
    return logs_in and any(field.type == "password" for field in fields)


def has_login_form(screen: Screen) -> bool:
    """Whether a password's own button logs in. A page to sign up on has such a button too, further away."""
    endings = [button for button in screen.reachable if is_save(button) or is_add(button)]
    for field in (widget for widget in screen.reachable if widget.type == "password"):
        closest = min((_remoteness(field, button) for button in endings), default=None)
        if any(is_login([field], button) for button in endings if _remoteness(field, button) == closest):
            return True
    return False


def describe(field: Widget) -> str:
    return message("browser.step.control", label=field.label or hints(field), selector=field.selector)
