"""Vite reloads the page when it meets a new package. A plugin has it do so at the worst moments."""

from tests.support import lab
from tests.support.verdicts import accused

PLUGIN = """{
    name: "untimely",
    configureServer(server) {
      const left = new Set(["login", "click"]);
      const reloadOnce = (cause) => left.delete(cause) && !server.ws.send({ type: "full-reload" });
      server.ws.on("click", () => reloadOnce("click"));
      server.middlewares.use("/api/login", (request, response, next) => reloadOnce("login") || next());
    },
}"""
PAGE = """
    function nothing() {
      import.meta.hot.send("click");
      for (const until = performance.now() + 500; performance.now() < until; );
    }
    export default () => <section><h1>Users</h1><button onClick={nothing}>Invite</button></section>;
"""


def test_a_reload_neither_fails_the_login_nor_passes_for_an_effect(tmp_path):
    with lab.lab_app("react18") as root:
        config = root / "frontend/vite.config.js"
        config.write_text(config.read_text(encoding="utf-8").replace("react()", f"react(), {PLUGIN}"), encoding="utf-8")
        (root / "frontend/src/pages/Users.jsx").write_text(PAGE, encoding="utf-8")
        verdict = lab.gate(root, ["users"], tmp_path)["users"]
    assert (verdict.env_error, accused(verdict)) == (None, {("dead-control", "Invite")})
