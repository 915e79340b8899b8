"""A search finds the row whose text it is given, and leaves out those that lack it."""

import re
from collections.abc import Awaitable, Callable
from functools import partial

from ciharness.browser import words
from ciharness.browser.effects import left_page
from ciharness.browser.snapshot import Observation, Screen
from ciharness.gate.attempt import Attempt, GapNote, Judgement, accuse, alive, unsure
from ciharness.gate.checks.faults import crash
from ciharness.gate.checks.listing import Listing, counterpart, has_words, listings, page_text, plain
from ciharness.gate.checks.matching import (
    GENERAL,
    Matcher,
    Term,
    bound,
    outer_words,
    shared_part,
    term_matcher,
    terms,
    with_title_promised,
    wrong_rows,
)
from ciharness.gate.checks.paging import is_whole
from ciharness.gate.checks.subjects import unfiltered
from ciharness.messages import message

MOST_TRIES = 6
PASSED = message("results.filter.right")


class Search:
    """One field, and the list that it narrows. `submit` presses its button, or Enter."""

    def __init__(self, attempt: Attempt, submit: Callable[[], Awaitable[list[Observation]]]) -> None:
        self.attempt, self.submit = attempt, submit
        self.records = attempt.records
        self.start = attempt.screen
        layers = {line.row: line.layer for line in self.start.lines}
        near = (
            each for each in listings(self.start, self.records) if layers[each.items[0].ref] == attempt.widget.layer
        )
        self.listing = next(near, Listing())
        self.steps: list[Observation] = []
        self.submits: bool | None = None
        """Whether typing alone is not enough. None until that was seen."""
        self.wordy: Term | None = None
        """A text of several words, for as long as the search may look only at the start of texts."""

    async def run(self) -> Judgement | None:
        """None if the list offers nothing to search for, or stays as it is."""
        widget = self.attempt.widget
        hint = f"{widget.name}, {widget.placeholder}"
        if widget.type in ("number", "date"):
            limit = bound(self.listing, words.hints(widget), is_date=widget.type == "date", records=self.records)
            return self._judge(*limit) or alive(PASSED) if limit and await self._enter(limit[0]) else None
        candidates = terms(self.listing, hint, self.records)
        rest = plain(GENERAL.sub(" ", hint)).split()
        if words.SEARCH.search(hint) and self._is_general(hint) and all(word.endswith("s") for word in rest):
            candidates = with_title_promised(candidates)
        found = None
        # Each column that the field names must find the row. If it names none, any may.
        for promised in list(dict.fromkeys(term.promised for term in candidates if term.promised)) or [""]:
            tries = [term for term in candidates if term.promised == promised]
            for found in tries[:MOST_TRIES]:
                if not await self._enter(found.text):
                    return unsure(message("results.failed")) if any(map(crash, self.steps)) else None
                matches = term_matcher(found, self.listing, self.records)
                if self._has(found) or any(matches(item) is False for item in self._later().items):
                    if wrong := self._judge(found.text, matches) or self._figures():
                        return wrong
                    self.wordy = self.wordy or self._of_several_words(found, hint)
                    break
                if found is tries[0] and (wrong := await self._fails_on_capitals(found)):
                    return wrong
            else:
                return self._found_nothing(found, hint, is_sure=len(tries) <= MOST_TRIES) if found else None
        return (await self._several(found) or await self._later_word(hint) or alive(PASSED)) if found else None

    def _is_general(self, hint: str) -> bool:
        """Whether the field names nothing, or only what the page is about."""
        about = plain(f"{self.listing.table} {self.start.title} {' '.join(self.start.content[:5])}")
        return all(word.removesuffix("s") in about for word in plain(GENERAL.sub(" ", hint)).split())

    async def _fails_on_capitals(self, term: Term) -> Judgement | None:
        """A text that is not found as it is shown, though its small letters are."""
        small = max(re.findall(r"(?<=[A-Z])[a-z]{3,}", term.text), key=len, default="")
        elsewhere = " ".join([term.item.text, *map(str, (term.item.record or {}).values())]).replace(term.text, "")
        if not small or small in elsewhere.lower() or not re.fullmatch(r"[A-Za-z]+(?: [A-Za-z]+)*", term.text):
            return None
        wrong, word = self._judge(term.text, lambda item: True if item is term.item else None), small
        if not (wrong and await self._enter(word) and self._has(term)):
            return None
        # A cell may join what is stored apart, so the one word must fail too.
        word = re.findall(rf"[A-Z]{small}", term.text)[0]
        return wrong if await self._enter(word) and not self._has(term) else None

    def _figures(self) -> Judgement | None:
        actual = unfiltered(self.listing, self._later(), self.start, self.attempt.screen, self.records)
        return accuse(self.attempt.widget, "wrong-result", message("results.tally.follows"), actual) if actual else None

    def _has(self, term: Term) -> bool:
        squeezed = "".join(self.listing.name_of(term.item).split())
        return squeezed in "".join(page_text(self.attempt.screen).split())

    def _found_nothing(self, term: Term, hint: str, *, is_sure: bool) -> Judgement:
        """The field may be for something that the gate did not try, such as a number or a tag."""
        wrong = self._judge(term.text, lambda item: True if item is term.item else None)
        if wrong and is_sure and (term.promised or self._is_general(hint)):
            return wrong
        gap = GapNote("search", message("results.filter.unproved"))
        return Judgement("alive", message("results.filter.changed"), gaps=(gap,))

    async def _several(self, term: Term) -> Judgement | None:
        """Only a search that finds text by its middle must find all rows that have it."""
        earlier = self._later().items
        if not (shared := shared_part(term, self.listing)) or not await self._enter(shared[0]):
            return None
        part, holders = shared
        texts = [item.text for item in self._later().items]
        is_new = texts != [item.text for item in earlier] or any(self.steps[-1].calls)
        finds_middles = any(self._later().find(self.listing.name_of(holder)) for holder in holders)
        if not (is_new and finds_middles):
            return None
        self.wordy = None
        return self._judge(part, lambda item: True if any(item is holder for holder in holders) else None)

    def _of_several_words(self, found: Term, hint: str) -> Term | None:
        """From the column in which the search found a text."""
        for item in (found.item, *self.listing.items[:MOST_TRIES]):
            alike = (term for term in terms(self.listing, hint, self.records, item) if term.column == found.column)
            if term := next((term for term in alike if found.column and outer_words(term)), None):
                return term
        return None

    async def _later_word(self, hint: str) -> Judgement | None:
        """A search that finds “Morning coffee” by “Morning” must find it by “coffee”.

        A field for one column, such as a city, often goes by the start on purpose.
        """
        term = self.wordy
        names_a_column = any(has_words(hint, heading) for heading in self.listing.headings)
        if term is None or names_a_column or not self._is_general(hint) or not (outer := outer_words(term)):
            return None
        if not await self._enter(outer[1]) or self._has(term):
            return None
        wrong = self._judge(outer[1], lambda item: True if item is term.item else None)
        if not (wrong and await self._enter(outer[0]) and self._has(term)):
            return None
        await self._enter(outer[1])  # For the picture.
        return wrong

    def _later(self, screen: Screen | None = None) -> Listing:
        return counterpart(self.listing, screen or self.attempt.screen, self.records)

    def _is_changed(self) -> bool:
        return [item.text for item in self._later().items] != [item.text for item in self.listing.items]

    async def _enter(self, text: str) -> bool:
        """Whether the list is narrowed, or at least another, afterwards."""
        attempt, widget = self.attempt, self.attempt.now()
        self.steps = [attempt.own(await attempt.actions.during(widget, partial(attempt.actions.type, widget, text)))]
        if self.submits is None:
            self.submits = not self._is_changed()
        if self.submits and not crash(self.steps[0]):
            self.steps += await self.submit()
        is_elsewhere = any(left_page(step) or step.new_layers for step in self.steps)
        return self._is_changed() and not is_elsewhere and not any(map(crash, self.steps))

    def _judge(self, given: str, matches: Matcher) -> Judgement | None:
        screen = self.attempt.screen
        text = page_text(screen) if is_whole(screen) or not self._later().items else None
        if actual := wrong_rows(given, self.listing, self._later(), matches, text):
            sent = any(call.carries(given) for step in self.steps for call in step.calls)
            return accuse(self.attempt.widget, "wrong-result", message("results.filter.expected"), actual, backend=sent)
        return None
