"""The changes made to a copy of the YAML, where act lacks something that GitHub has.

- act has one token a run, so `github.token` and `secrets.GITHUB_TOKEN` get the job's id added. Local
  actions of the repository under test are not adapted, and must be handed their token as an input.
- `uses: $/path`, `job.workflow_repository` and `job.workflow_sha` are spelt out.
- `services` is dropped. A service's port becomes that of the test's own process, unless its image is empty.
- `cache-mode` becomes the variable CACHE_MODE, which the stand-ins of the cache actions obey.
"""

import re

TOKEN = "format('{0}_{1}', github.token, github.job)"


def _in_expressions(node, change, key=None):
    if isinstance(node, dict):
        return {name: _in_expressions(each, change, name) for name, each in node.items()}
    if isinstance(node, list):
        return [_in_expressions(each, change) for each in node]
    if not isinstance(node, str) or key == "description":
        return node
    return change(node) if key == "if" else re.sub(r"(?s)\$\{\{.*?\}\}", lambda match: change(match[0]), node)


def _spelt_out(source):
    repository, ref = source.split("@")

    def change(expression):
        expression = re.sub(r"\b(github\.token|secrets\.GITHUB_TOKEN)\b", TOKEN, expression)
        return expression.replace("job.workflow_repository", f"'{repository}'").replace("job.workflow_sha", f"'{ref}'")

    return change


def _point_at(source, holder, prefixes):
    repository, ref = source.split("@")
    if holder.get("uses", "").startswith(prefixes):
        holder["uses"] = f"{repository}/{holder['uses'][2:]}".rstrip("/.") + f"@{ref}"


def adapt_action(action, source):
    action = _in_expressions(action, _spelt_out(source))
    for step in action["runs"].get("steps", []):
        _point_at(source, step, "$/")
    return action


def adapt_workflow(workflow, source, *, of_project, ports, skip):
    workflow = _in_expressions(workflow, _spelt_out(source))
    default_mode = workflow.pop("cache-mode", None)
    for name, job in workflow["jobs"].items():
        if (mode := job.pop("cache-mode", default_mode)) and "steps" in job:
            job["env"] = job.get("env", {}) | {"CACHE_MODE": mode}
        job |= _in_expressions(job, _with_ports(job.pop("services", {}), ports))
        if name in skip:
            job["if"] = "${{ false }}"
        if of_project:
            _point_at(source, job, ("$/", "./"))
            for step in job.get("steps", []):
                _point_at(source, step, "$/")
    return workflow


def _with_ports(services, ports):
    def port(match):
        service = services.get(match[1], {})
        if match[2] not in [str(each).rpartition(":")[2].removesuffix("/tcp") for each in service.get("ports", [])]:
            return "''"
        image = re.fullmatch(r"(?s)\s*\$\{\{(.*)\}\}\s*", service["image"])
        return f"(({image[1] if image else 'true'}) && '{ports.get(match[1], '')}' || '')"

    return lambda expression: re.sub(r"job\.services\.([\w-]+)\.ports\['?(\d+)'?\]", port, expression)
