"""The gate's peak memory on a page that draws all 5,000 rows of a table, with a search, a sort, an add and a delete.

One button in each row is dead, so that the run also confirms a finding and keeps its trace. Memory is measured as in
gate_speed.py: the command and all its descendants, browser and app included. The exit status is 1 above the target.
"""

import shlex
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.gate_speed import run_gate
from ciharness.model.app_file import APP_FILE
from tests.support import lab
from tests.support.paths import ROOT

ROWS = 5000
TARGET_MEGABYTES = 1000
SHOP = ROOT / "tests" / "integration" / "gate" / "shop"
SEED = f"""
with recursive counter(n) as (select 1 union all select n + 1 from counter where n < {ROWS})
insert into items (title, note, price) select 'Item ' || n, 'Shelf ' || (n % 97), n * 7 % 1000 + 0.25 from counter;
"""
PAGE = """
<input type="search" placeholder="Search" oninput="show()">
<form onsubmit="event.preventDefault(); api('items', 'POST', fields(this)).then(() => { this.reset(); load() })">
  <input name="title" aria-label="Title"><button>Add</button>
</form>
<table>
  <thead><tr><th>Title<th>Note<th style="cursor: pointer" onclick="order = -order || 1; show()">Price<th></thead>
  <tbody></tbody>
</table>
<script>
  let all = [], order = 0;
  const load = () => api("items").then((rows) => { all = rows; show() });
  const drop = (id) => api(`items/${id}`, "DELETE").then(load);
  function show() {
    const rows = all.filter((row) => row.title.includes($("input").value)).sort((a, b) => order * (a.price - b.price));
    const buttons = (row) => `<button onclick="drop(${row.id})">Delete</button> <button>View</button>`;
    draw(rows, (row) => [row.title, row.note ?? "", row.price ?? "", buttons(row)]);
  }
  load();
</script>
"""


def write_app(root):
    (root / "pages").mkdir(parents=True)
    shutil.copy(SHOP / "server.py", root)
    (root / "pages" / "index.html").write_text((SHOP / "page.html").read_text("utf-8") + PAGE, "utf-8")
    (root / "seed.sql").write_text(SEED, "utf-8")
    app_file = {
        "database": {"engine": "sqlite", "seed": ["seed.sql"]},
        "backend": {"run": shlex.join([sys.executable, "server.py"])},
        "features": {"items": {"routes": ["/"], "shows": {"/": ["items.title", "items.price"]}}},
    }
    lab.write_yaml(root / APP_FILE, app_file)


def main():
    folder = Path(tempfile.mkdtemp(prefix="gate-memory-"))
    write_app(folder / "app")
    timing, (verdict,) = run_gate(folder / "app", folder / "out")
    if [finding.name for finding in verdict.hard_findings] != ["View"] or verdict.blocking_gaps:
        sys.exit(f"The gate's verdict is wrong, so its memory means nothing. See {folder / 'out'}")
    print(f"{ROWS} rows: {timing} (target: under {TARGET_MEGABYTES} MB)")
    return timing.megabytes < TARGET_MEGABYTES


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
