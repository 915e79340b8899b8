name: Toy
description: Installs itself and posts to the API.
inputs:
  route: {description: Where to post}
  body: {description: What to post}
  token:
    description: As whom
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97
      id: python
      with: {python-version: "3.11", update-environment: false}
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        ROUTE: ${{ inputs.route }}
        BODY: ${{ inputs.body }}
        TOKEN: ${{ inputs.token }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/toy"
        "$RUNNER_TEMP/toy/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
        "$RUNNER_TEMP/toy/bin/toy" "$ROUTE" "$BODY"
