"""What needs a real dev server: a component library's widgets, source lines and compile errors."""

import shutil
from pathlib import Path

from ciharness.app.config import load_app
from ciharness.gate.run import gate_app
from ciharness.model.app_file import APP_FILE, AppFile, Scope
from tests.support import lab
from tests.support.verdicts import accused, verdicts


def gate(root, out, *, drive=True, **scopes):
    features = {name: Scope.model_validate(scope) for name, scope in scopes.items()}
    app = load_app(root / APP_FILE).model_copy(update={"features": features})
    return gate_app(app, root, list(scopes), out, drive=drive)


def test_an_ordinary_element_plus_page_is_green_beside_one_that_does_not_compile(tmp_path):
    page, broken = "frontend/src/pages/Booking.vue", "frontend/src/pages/PortList.vue"
    duties = [{"testid": "order-save", "writes": "orders"}, {"testid": "order-delete", "deletes": "orders"}]
    with lab.lab_app("element") as root:
        shutil.copy(Path(__file__).parent / "shop" / "OrderDesk.vue", root / page)
        (root / broken).write_text("<template><div></template>", encoding="utf-8")
        desk, ports = gate(
            root,
            tmp_path,
            desk={"routes": ["/booking"], "sources": [page], "controls": duties},
            ports={"routes": ["/ports"]},
        )
    assert (desk.status, desk.findings) == ("green", []), desk.blocking_gaps
    alive = {name for name, verdict in verdicts(desk).items() if verdict == "alive"}
    assert alive >= {
        "状态",
        "月份",
        "期间",
        "导出",
        "客户",
        "交货日期",
        "数量",
        "添加明细",
        "移除",
        "收款",
        "发货",
        "退回",
    }
    assert [control.name for control in desk.controls].count("拨打") == 1  # What a `v-for` draws are rows.
    assert [control.name for control in desk.controls].count("须知") == 2  # What a spacer wraps are not.
    assert any("App.vue" in gap.reason and not gap.blocking for gap in desk.coverage.gaps)
    assert (ports.status, ports.env_error.kind, ports.env_error.root_cause_path) == ("blocked", "build-failed", broken)
    assert (tmp_path / "ports" / "frontend.log").exists()


def test_controls_that_ant_design_spaces_out_are_no_rows(tmp_path):
    with lab.lab_app("antd") as root:
        shutil.copy(Path(__file__).parent / "shop" / "Spaced.jsx", root / "frontend/src/main.jsx")
        app = AppFile(frontend=load_app(root / APP_FILE).frontend, features={"bar": Scope(routes=["/"])})
        (verdict,) = gate_app(app, root, ["bar"], tmp_path)
    assert accused(verdict) == {("dead-control", "Reset")}
    assert (verdicts(verdict)["Size"], verdicts(verdict)["Colour"]) == ("alive", "alive")
    assert [control.name for control in verdict.controls].count("Call") == 1


def test_react_findings_name_their_line(tmp_path):
    defects = [lab.defects("react18")[name] for name in ("money-is-nan", "delayed-exception", "dead-pointer-card")]
    with lab.lab_app("react18", defects) as root:
        verdict = lab.gate(root, ["dashboard"], tmp_path)["dashboard"]
        lines = (root / defects[0].file).read_text(encoding="utf-8").splitlines()
    blamed = {finding.kind: lines[finding.line - 1] for finding in verdict.hard_findings}
    assert "tabpanel" in blamed["binding-garbage"]  # The element that holds the text.
    assert "summary.trend" in blamed["js-error"]
    assert "order-card" in blamed["dead-control"]


def test_a_route_that_a_guard_adds_exists_though_the_router_warns_of_it(tmp_path):
    guard = """
        const router = createRouter({ history: createWebHistory(), routes });
        router.beforeEach((to) => {
          if (to.path !== "/granted" || router.hasRoute("granted")) return;
          router.addRoute({ name: "granted", path: "/granted", component: () => import("./pages/PortList.vue") });
          return to.fullPath;
        });
        createApp(App).use(router).use(ElementPlus).mount("#app");
    """
    with lab.lab_app("element") as root:
        main = root / "frontend" / "src" / "main.js"
        main.write_text(main.read_text(encoding="utf-8").partition("createApp(App)")[0] + guard, encoding="utf-8")
        (verdict,) = gate(root, tmp_path, drive=False, late={"routes": ["/granted", "/withheld"]})
    assert [gap.route for gap in verdict.blocking_gaps] == ["/withheld"]


def test_a_link_of_the_shell_is_followed_unless_it_leads_to_a_declared_route(tmp_path):
    links = '<router-link to="/ports">Ports</router-link><router-link to="/gone">Archive</router-link><el-main>'
    with lab.lab_app("element") as root:
        shell, page = root / "frontend/src/App.vue", "frontend/src/pages/Booking.vue"
        shell.write_text(shell.read_text(encoding="utf-8").replace("<el-main>", links), encoding="utf-8")
        (root / page).write_text("<template><p>Closed today</p></template>", encoding="utf-8")
        (verdict,) = gate(root, tmp_path, desk={"routes": ["/booking", "/ports"], "sources": [page]})
    assert verdicts(verdict) == {"Archive": "dead"}
    assert accused(verdict) == {("broken-link", "Archive")}


def test_react_s_state_stands_in_for_a_database(tmp_path):
    sound = wrong = (Path(__file__).parent / "shop" / "Ledger.jsx").read_text(encoding="utf-8")
    for old, new in (
        ("entry.type === type", "entry.type !== type"),
        ("entry.name.toLowerCase()", "entry.name"),
        ("Number(amount)", "parseInt(amount)"),
        ("(entry.id === id ?", "(id ?"),
        ("setViewed(entry)", "setViewed(listed[0])"),
        ("(entry) => entry.done)", "(entry) => !entry.done)"),
    ):
        wrong = wrong.replace(old, new)
    with lab.lab_app("react18") as root:
        source = root / "frontend" / "src"
        (source / "Sound.jsx").write_text(sound, encoding="utf-8")
        (source / "Wrong.jsx").write_text(wrong, encoding="utf-8")
        (source / "main.jsx").write_text(
            """import { createRoot } from "react-dom/client"; import Sound from "./Sound"; import Wrong from "./Wrong";
            createRoot(document.querySelector("div")).render(location.pathname === "/" ? <Sound /> : <Wrong />);""",
            encoding="utf-8",
        )
        features = {"sound": Scope(routes=["/"]), "wrong": Scope(routes=["/wrong"])}
        app = AppFile(frontend=load_app(root / APP_FILE).frontend, features=features)
        green, red = gate_app(app, root, list(features), tmp_path)
    assert (green.status, [found.actual for found in green.findings]) == ("green", []), accused(green)
    assert accused(red) == {
        *(("wrong-result", name) for name in ("Type", "Search", "View", "Completed:")),
        *(("wrong-write", name) for name in ("Save", "Done")),
    }
