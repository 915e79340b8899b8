# ruff: noqa: E501
"""An app with no database, whose list is all the evidence."""

from tests.support.verdicts import accused, assert_all_alive

PAGE = """
    <button onclick="edit(null)">New plant</button><table><tbody></tbody></table>
    <dialog id="form"><input id="plant" placeholder="Plant"><button onclick="save()"></button></dialog>
    <dialog id="ask"><button onclick="ask.close()">Cancel</button><button onclick="drop()">Yes</button></dialog>
    <script>
      const works = %s, plants = ['Basil', 'Chervil', 'Fennel', 'Lovage', 'Sorrel', 'Thyme'];
      let at;
      const show = () => draw(plants, (name) => [name, `<button onclick="edit(${plants.indexOf(name)})">Edit</button>`,
        `<button onclick="at = ${plants.indexOf(name)}; ask.showModal()">Delete</button>`]);
      function edit(index) { at = index; plant.value = plants[at] ?? ''; $('#form button').textContent = at === null ? 'Add' : 'Update'; form.showModal() }
      function save() { if (works) plants[at ?? plants.length] = plant.value; form.close(); show() }
      function drop() { if (works) plants.splice(at, 1); ask.close(); show() }
      show();
    </script>
"""


def test_dialogs_that_close_and_change_nothing(shop):
    assert_all_alive(shop.gate(PAGE % "true", database=False), "Add", "Update", "Delete")
    verdict = shop.gate(PAGE % "false", database=False)
    assert accused(verdict) == {("dead-control", name) for name in ("Add", "Update", "Delete")}


def test_an_add_that_loses_its_choice_or_adds_twice(shop):
    page = """
        <form onsubmit="event.preventDefault(); const { fish, water } = fields(this); %s; this.reset(); show()">
          <input name="fish"><select name="water"><option>Lake<option>River<option>Sea</select><button>Add</button>
        </form><table><tbody></tbody></table>
        <script>const caught = [['Pike', 'Lake'], ['Cod', 'Sea']], show = () => draw(caught, (row) => row); show()</script>
    """
    assert_all_alive(shop.gate(page % "caught.push([fish, water])", database=False), "Add")
    for code in ("caught.push([fish, 'Lake'])", "caught.push([fish, water], [fish, water])"):
        assert accused(shop.gate(page % code, database=False)) == {("wrong-result", "Add")}
