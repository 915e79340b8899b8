import sys

from ciharness.model.app_file import AppFile
from ciharness.scenarios.pages import describe_pages
from tests.support.desk import copy_desk

IN_MEMORY = """<!doctype html><main></main><script>
const main = document.querySelector("main"), notes = [];
const icon = name => `<svg class="lucide lucide-${name}" width=9 height=9></svg>`;
const list = () => main.innerHTML = `<h1>Notes</h1><form onsubmit="notes.push(this[0].value); list(); return false">
  <label>Note <input required></label><button>Add</button></form><ul>` + notes.map(note => `<li>${note}
  <button onclick="main.innerHTML = '<label>Reminder <input></label>'">${icon("pencil")}</button>
  <button onclick="main.innerHTML = '<button>Gone</button>'">${icon("trash")}</button>`).join("");
main.innerHTML = `<form onsubmit="list(); return false"><label>Email <input type=email required></label>
  <label>Password <input type=password required></label><button>Sign in</button></form>`;
</script>"""


def test_pages_are_described_as_a_user_sees_them_and_then_in_use(tmp_path):
    app = copy_desk(tmp_path, accounts={"admin": {"username": "admin", "password": "admin-pass"}})
    at_first, _, in_use = describe_pages(app, tmp_path, tmp_path / "out").partition("## In use")
    assert 'columnheader "Total (USD)"' in at_first and "Zq" not in at_first
    assert "after pressing “+ New order”" in in_use and "Plain | Gold" in in_use
    assert 'button "Cancel order"' in in_use and "fetch(" not in at_first + in_use


def test_the_tour_gets_behind_a_sign_in_and_to_the_buttons_of_a_new_row(tmp_path):
    (tmp_path / "index.html").write_text(IN_MEMORY, encoding="utf-8")
    app = AppFile.model_validate({"frontend": {"run": f"'{sys.executable}' -m http.server -b 127.0.0.1 $PORT"}})
    text = describe_pages(app, tmp_path, tmp_path / "out")
    assert "# field “Note”" in text and "# button “Delete”" in text and "# field “Reminder”" in text
    assert "Gone" not in text
