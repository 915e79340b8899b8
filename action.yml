name: ciharness
description: Drives every control of a web app in a real browser, or runs one job of a ciharness build.
branding: {icon: check-circle, color: green}

inputs:
  step:
    description: >-
      `gate` checks the app in the workspace. The workflows of a build use `wake`, `plan`, `run`, `publish` and `trial`.
    default: gate
  toolchains:
    description: Which of `node`, `java` and `python` to set up for the app, with spaces between.
    default: ""
  app:
    description: "Gate: the app file. The default is `ciharness.app.yml`."
    default: ""
  features:
    description: "Gate: the features to check, with spaces between. The default is all."
    default: ""
  url:
    description: "Gate: an app that is already running, in place of an app file."
    default: ""
  routes:
    description: "Gate, with `url`: the routes to check, with spaces between."
    default: ""
  allow-writes:
    description: "Gate, with `url`: `true` lets it save and delete the app's data."
    default: "false"
  language:
    description: "Gate: the language of its reports, `en` or `zh`."
    default: en
  out:
    description: "Gate: where the evidence goes."
    default: ciharness-evidence
  artifact:
    description: "Gate: the name under which the evidence is uploaded. Leave it empty for no upload."
    default: ciharness-evidence
  job:
    description: "Run: the job's id, from the plan's matrix."
    default: ""
  wave:
    description: "Publish: the wave whose results to take, from the plan."
    default: ""
  token:
    description: The token for the steps of a build. The gate is given none.
    default: ${{ github.token }}

outputs:
  status:
    description: "Gate: `green`, `red` or `blocked`."
    value: ${{ steps.step.outputs.status }}
  agents:
    description: "Plan: the matrix of agent jobs, as a JSON list."
    value: ${{ steps.step.outputs.agents }}
  checks:
    description: "Plan: the matrix of checks, as a JSON list."
    value: ${{ steps.step.outputs.checks }}
  wave:
    description: "Plan: the wave whose results publish is to take."
    value: ${{ steps.step.outputs.wave }}
  runner:
    description: "Plan: the policy's runner label."
    value: ${{ steps.step.outputs.runner }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.11"
        # Outside GitHub's own tool cache, this Python finds its library only through the environment.
        update-environment: ${{ contains(inputs.toolchains, 'python') || runner.environment == 'self-hosted' }}
    - if: contains(inputs.toolchains, 'node')
      uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
      with:
        node-version: "22"
        package-manager-cache: false
    - if: contains(inputs.toolchains, 'java')
      uses: actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0
      with:
        distribution: temurin
        java-version: "17"
    # Ubuntu 24.04 denies the user namespaces that Codex's sandbox needs. Only a throw-away machine is changed.
    - if: contains(inputs.toolchains, 'codex') && runner.environment == 'github-hosted'
      shell: bash
      run: sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" "$RUNNER_TEMP/ciharness-venv"
    - id: step
      shell: bash
      env:
        INPUT_STEP: ${{ inputs.step }}
        INPUT_APP: ${{ inputs.app }}
        INPUT_FEATURES: ${{ inputs.features }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_ROUTES: ${{ inputs.routes }}
        INPUT_ALLOW_WRITES: ${{ inputs.allow-writes }}
        INPUT_LANGUAGE: ${{ inputs.language }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_JOB: ${{ inputs.job }}
        INPUT_WAVE: ${{ inputs.wave }}
        CIHARNESS_GITHUB_TOKEN: ${{ inputs.step != 'gate' && inputs.token || '' }}
      # With exec, the runner's signal to cancel reaches ciharness rather than the shell.
      run: exec "$RUNNER_TEMP/ciharness-venv/bin/ciharness" step "$INPUT_STEP"
    - if: always() && inputs.step == 'gate' && inputs.artifact != ''
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out }}
        overwrite: true
