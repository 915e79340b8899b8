"""An “Apply” may filter a list or save a form. What it does decides which."""

from ciharness.browser.effects import claims_success
from ciharness.gate.attempt import Attempt, Judgement
from ciharness.gate.checks.persistence import fitting_table
from ciharness.gate.rules import buttons, filters, saving
from ciharness.gate.rules.filling import Filling, fields_of


async def apply(attempt: Attempt) -> Judgement:
    filling = Filling(attempt, fields_of(attempt.widget))
    await filling.run()
    if not attempt.now().disabled:
        filling.saved = filling.held()
        seen = await attempt.commit()
        writes = [call for call in seen.calls if call.writes]
        meant = fitting_table(attempt.entries, writes, attempt.context.session.site.schema)
        is_query = seen.after.rows != seen.before.rows and len(seen.after.rows) <= len(seen.before.rows)
        stores = any(not change.is_log for change in attempt.written) or any(call.method != "POST" for call in writes)
        if stores or claims_success(seen) or any(call.refused for call in writes) or (meant and not is_query):
            return await saving.save_pressed(attempt, filling, seen)
        if attempt.screen.current(attempt.widget) not in attempt.screen.reachable:
            return await buttons.press_seen(attempt, seen)
    for entry in filling.entries.values():
        await filters.undo(attempt, entry.widget, attempt.widget)
    return await filters.search(attempt)
