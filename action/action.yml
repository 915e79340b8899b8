# Written by action/generate.py from the root's action.yml. Edit that, and run it.
name: ciharness
description: Drives every control of a web app in a real browser, or runs one job of a ciharness build.
branding: {icon: check-circle, color: green}

inputs:
  step:
    description: >-
      `gate` checks the app in the workspace. The workflows of a build use `wake`, `plan`, `cache`, `run`, `publish`
      and `trial`.
    default: gate
  toolchains:
    description: Which of `node`, `java` and `python` to set up for the app, with spaces between.
    default: ""
  node-version:
    description: The default is what the app's `.nvmrc`, `.node-version` or `.tool-versions` says, or else 22.
    default: ""
  java-version:
    description: The default is what the app's `.java-version`, `.tool-versions` or build file says, or else 17.
    default: ""
  python-version:
    description: The default is what the app's `.python-version` or `.tool-versions` says, or else 3.11.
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
  origin:
    description: "Gate, with `url`: other origins of the app, such as its API's, with spaces between."
    default: ""
  crawl:
    description: "Gate, with `url`: `true` also checks the pages that it leads to."
    default: "false"
  user:
    description: "Gate, with `url`: who logs in. The password is the step's variable CIHARNESS_LOGIN_PASSWORD."
    default: ""
  login:
    description: "Gate, with `user`: the login form's route. The default is `/login`."
    default: ""
  storage-state:
    description: "Gate, with `url`: a login that Playwright saved, in place of `user`."
    default: ""
  base:
    description: "Gate: a commit whose faults do not block. The default is a pull request's base, if it was fetched."
    default: ""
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
    description: "Run: the job's id, from the matrix."
    default: ""
  wave:
    description: "Publish: the wave whose results to take."
    default: ""
  last:
    description: "Publish: `true` leaves the next wave to a new run."
    default: "false"
  tools-cache:
    description: "Run and cache: the key of the cache of ciharness and the agent's program."
    default: ""
  packages-cache:
    description: "Run and cache: the key of the cache of the starters' packages."
    default: ""
  token:
    description: The token for the steps of a build. The gate is given none.
    default: ${{ github.token }}

outputs:
  status:
    description: "Gate: `green`, `red` or `blocked`."
    value: ${{ steps.step.outputs.status }}
  agents:
    description: "Plan and publish: the matrix of agent jobs, as a JSON list."
    value: ${{ steps.step.outputs.agents }}
  checks:
    description: "Plan and publish: the matrix of checks, as a JSON list."
    value: ${{ steps.step.outputs.checks }}
  wave:
    description: "Plan and publish: the wave that was claimed."
    value: ${{ steps.step.outputs.wave }}
  runner:
    description: "Plan and publish: the policy's runner label."
    value: ${{ steps.step.outputs.runner }}
  missing-cache:
    description: "Plan: the inputs of the job that fills the caches, if one is missing."
    value: ${{ steps.step.outputs.missing-cache }}
  ended:
    description: "Plan and publish: `true` if the run needs no further job."
    value: ${{ steps.step.outputs.ended }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.11"
        # Outside GitHub's own tool cache, this Python finds its library only through the environment.
        update-environment: ${{ runner.environment == 'self-hosted' }}
    - if: inputs.step == 'run' && inputs.tools-cache != ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ inputs.tools-cache }}
        path: |
          ${{ runner.temp }}/ciharness-venv/lib
          ${{ runner.temp }}/ciharness-agent
    - if: inputs.step == 'run' && inputs.packages-cache != ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ inputs.packages-cache }}
        path: ${{ runner.temp }}/ciharness-packages
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_STEP: ${{ inputs.step }}
      run: bash "$GITHUB_ACTION_PATH/install.sh" "$RUNNER_TEMP/ciharness-venv" "$INPUT_STEP"
    - id: versions
      if: inputs.step == 'gate' && inputs.toolchains != ''
      shell: bash
      env:
        INPUT_APP: ${{ inputs.app }}
      run: exec "$RUNNER_TEMP/ciharness-venv/bin/python" -P -m ciharness step versions
    - if: contains(inputs.toolchains, 'python')
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: ${{ inputs.python-version || steps.versions.outputs.python || '3.11' }}
    - if: contains(inputs.toolchains, 'node')
      uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
      with:
        node-version: ${{ inputs.node-version || steps.versions.outputs.node || '22' }}
        package-manager-cache: false
    - if: contains(inputs.toolchains, 'java')
      uses: actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0
      with:
        distribution: temurin
        java-version: ${{ inputs.java-version || steps.versions.outputs.java || '17' }}
    - if: inputs.step == 'run'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/sandbox.sh"
    - id: step
      shell: bash
      env:
        INPUT_STEP: ${{ inputs.step }}
        INPUT_APP: ${{ inputs.app }}
        INPUT_FEATURES: ${{ inputs.features }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_ROUTES: ${{ inputs.routes }}
        INPUT_ALLOW_WRITES: ${{ inputs.allow-writes }}
        INPUT_ORIGIN: ${{ inputs.origin }}
        INPUT_CRAWL: ${{ inputs.crawl }}
        INPUT_USER: ${{ inputs.user }}
        INPUT_LOGIN: ${{ inputs.login }}
        INPUT_STORAGE_STATE: ${{ inputs.storage-state }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_LANGUAGE: ${{ inputs.language }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_JOB: ${{ inputs.job }}
        INPUT_WAVE: ${{ inputs.wave }}
        INPUT_LAST: ${{ inputs.last }}
        CIHARNESS_GITHUB_TOKEN: ${{ inputs.step != 'gate' && inputs.token || '' }}
      # With exec, the runner's signal to cancel reaches ciharness rather than the shell.
      run: |
        export CIHARNESS_PINS="$GITHUB_ACTION_PATH/requirements.txt"
        exec "$RUNNER_TEMP/ciharness-venv/bin/python" -P -m ciharness step "$INPUT_STEP"
    - if: inputs.step == 'cache' && steps.step.outputs.tools == 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ inputs.tools-cache }}
        path: |
          ${{ runner.temp }}/ciharness-venv/lib
          ${{ runner.temp }}/ciharness-agent
    - if: inputs.step == 'cache' && steps.step.outputs.packages == 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ inputs.packages-cache }}
        path: ${{ runner.temp }}/ciharness-packages
    - if: always() && inputs.step == 'gate' && inputs.artifact != ''
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out }}
        overwrite: true
