"""Runs the stand-in's queued workflow runs with `act`, where the only network is loopback.

    from tests.support.github.act import Runner, fill_caches
    from tests.support.isolation import call_isolated

    def build(folder, caches):                          # runs inside the namespace, and so does the stand-in
        with StandIn(folder, files) as github:          # its workflows use Runner.SOURCE, which is this project
            runner = Runner(github, folder, caches, services={"postgres": port})
            github.person("alice").open_issue("待办清单", "...")
            outcomes = runner.settle()                  # runs what is queued, and what that queues, until quiet
            assert outcomes[0].job_ids == ["plan", "agent", "publish"], outcomes[0].log

    def test_build(tmp_path):
        caches = fill_caches(requirements=[...], package_locks=[...])       # needs the network, the first time
        call_isolated(build, tmp_path, caches, timeout=1800)

`runner.run(skip={"publish"})` does only the next run, and cuts it short like a cancellation. Secrets and variables
come from `github.secrets` and `github.variables`. Each job's token has the permissions that its YAML declares, and
dies with the run. Runs go one at a time, so `concurrency` is never tried. adapting.py lists what is changed in the
YAML for act's sake, actions.py has the stand-ins for `actions/*`, and toolchain.py says how installs are kept cheap.
"""

from tests.support.github.act.caches import fill_caches
from tests.support.github.act.runner import Runner

__all__ = ["Runner", "fill_caches"]
