# Written by action/generate.py from action/pipeline.yml.j2. Edit that, and run it.
#
# Up to 10 waves of a build. Its caller is `.github/workflows/ciharness.yml`, as `ciharness init` writes it.
# `plan` claims the first wave. Each `publish` takes its wave's results and claims the next, and the last one dispatches
# the next run. The steps read the dispatch's inputs from the event file.
name: ciharness pipeline

on:
  workflow_call:
    inputs:
      runner:
        description: The runner of plan and publish. The policy names that of agents and checks.
        type: string
        default: ubuntu-24.04
      postgres-image:
        description: The image of the PostgreSQL service.
        type: string
        default: postgres:17
      mysql-image:
        description: The image of the MySQL service.
        type: string
        default: mysql:8.4
    secrets:
      ANTHROPIC_API_KEY: {required: false}
      ANTHROPIC_AUTH_TOKEN: {required: false}
      CLAUDE_CODE_OAUTH_TOKEN: {required: false}
      CODEX_API_KEY: {required: false}
      CODEX_ACCESS_TOKEN: {required: false}
      OPENAI_API_KEY: {required: false}
      CIHARNESS_MODEL_KEY: {required: false}
      AWS_BEARER_TOKEN_BEDROCK: {required: false}
      CIHARNESS_VERTEX_TOKEN: {required: false}
      ANTHROPIC_FOUNDRY_API_KEY: {required: false}
      ANTHROPIC_FOUNDRY_AUTH_TOKEN: {required: false}
      ANTHROPIC_CUSTOM_HEADERS: {required: false}
      CIHARNESS_APP_SECRETS: {required: false}

permissions: {}
# These runs are on the default branch, whose cache every other branch would trust. Only the job `cache` may write it.
cache-mode: none

jobs:
  plan:
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 60
    permissions: &control-permissions
      actions: write # to dispatch the next run
      contents: write
      issues: write
      pull-requests: write
      statuses: write
    outputs: &control-outputs
      agents: ${{ steps.control.outputs.agents }}
      checks: ${{ steps.control.outputs.checks }}
      wave: ${{ steps.control.outputs.wave }}
      runner: ${{ steps.control.outputs.runner }}
      missing-cache: ${{ steps.control.outputs.missing-cache }}
      ended: ${{ steps.control.outputs.ended }}
    steps:
      - id: control
        uses: $/action
        with:
          step: plan

  # It installs ciharness, the agent's program and the starters, and reads nothing from a build's branch.
  cache:
    needs: plan
    if: needs.plan.outputs.missing-cache
    runs-on: ${{ needs.plan.outputs.runner || inputs.runner }}
    timeout-minutes: 30
    cache-mode: write-only
    permissions:
      contents: read # for the policy
    steps:
      - uses: $/action
        with:
          step: cache
          toolchains: ${{ fromJSON(needs.plan.outputs.missing-cache).toolchains }}
          tools-cache: ${{ fromJSON(needs.plan.outputs.missing-cache).tools_cache }}
          packages-cache: ${{ fromJSON(needs.plan.outputs.missing-cache).packages_cache }}

  agent-1:
    name: ${{ matrix.id }}
    needs: plan
    if: ${{ !cancelled() && needs.plan.result != 'skipped' && needs.plan.outputs.agents }}
    runs-on: ${{ needs.plan.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.result != 'skipped' && needs.plan.outputs.agents || '[]') }}
    cache-mode: read
    permissions: &agent-permissions
      actions: read # for the gate's evidence
      contents: read
    services: &services
      postgres:
        image: ${{ contains(matrix.databases, 'postgres') && inputs.postgres-image || '' }} # zizmor: ignore[unpinned-images]
        env:
          POSTGRES_PASSWORD: throw-away
        ports: [5432/tcp]
        options: --health-cmd "pg_isready -h 127.0.0.1" --health-interval 2s --health-timeout 5s --health-retries 90
      mysql:
        image: ${{ contains(matrix.databases, 'mysql') && inputs.mysql-image || '' }} # zizmor: ignore[unpinned-images]
        env:
          MYSQL_ROOT_PASSWORD: throw-away
        ports: [3306/tcp]
        options: --health-cmd "mysqladmin ping -h 127.0.0.1" --health-interval 2s --health-timeout 5s --health-retries 90
    steps: &agent-steps
      - run: echo room > "$RUNNER_TEMP/room"
      - name: Make sure that there is room for the result, before it is paid for
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: room-for-${{ matrix.id }}
          path: ${{ runner.temp }}/room
          overwrite: true
          retention-days: 1
      - uses: $/action
        with:
          step: run
          job: ${{ matrix.id }}
          toolchains: ${{ matrix.toolchains }}
          node-version: ${{ matrix.node }}
          java-version: ${{ matrix.java }}
          python-version: ${{ matrix.python }}
          tools-cache: ${{ matrix.tools_cache }}
          packages-cache: ${{ matrix.packages_cache }}
        env:
          CIHARNESS_POSTGRES_URL: ${{ job.services.postgres.ports['5432'] && format('postgresql://postgres:throw-away@127.0.0.1:{0}/postgres', job.services.postgres.ports['5432']) || '' }}
          CIHARNESS_MYSQL_URL: ${{ job.services.mysql.ports['3306'] && format('mysql://root:throw-away@127.0.0.1:{0}/', job.services.mysql.ports['3306']) || '' }}
          ANTHROPIC_API_KEY: ${{ contains(matrix.secrets, 'ANTHROPIC_API_KEY') && secrets.ANTHROPIC_API_KEY || '' }}
          ANTHROPIC_AUTH_TOKEN: ${{ contains(matrix.secrets, 'ANTHROPIC_AUTH_TOKEN') && secrets.ANTHROPIC_AUTH_TOKEN || '' }}
          CLAUDE_CODE_OAUTH_TOKEN: ${{ contains(matrix.secrets, 'CLAUDE_CODE_OAUTH_TOKEN') && secrets.CLAUDE_CODE_OAUTH_TOKEN || '' }}
          CODEX_API_KEY: ${{ contains(matrix.secrets, 'CODEX_API_KEY') && secrets.CODEX_API_KEY || '' }}
          CODEX_ACCESS_TOKEN: ${{ contains(matrix.secrets, 'CODEX_ACCESS_TOKEN') && secrets.CODEX_ACCESS_TOKEN || '' }}
          OPENAI_API_KEY: ${{ contains(matrix.secrets, 'OPENAI_API_KEY') && secrets.OPENAI_API_KEY || '' }}
          CIHARNESS_MODEL_KEY: ${{ contains(matrix.secrets, 'CIHARNESS_MODEL_KEY') && secrets.CIHARNESS_MODEL_KEY || '' }}
          AWS_BEARER_TOKEN_BEDROCK: ${{ contains(matrix.secrets, 'AWS_BEARER_TOKEN_BEDROCK') && secrets.AWS_BEARER_TOKEN_BEDROCK || '' }}
          CIHARNESS_VERTEX_TOKEN: ${{ contains(matrix.secrets, 'CIHARNESS_VERTEX_TOKEN') && secrets.CIHARNESS_VERTEX_TOKEN || '' }}
          ANTHROPIC_FOUNDRY_API_KEY: ${{ contains(matrix.secrets, 'ANTHROPIC_FOUNDRY_API_KEY') && secrets.ANTHROPIC_FOUNDRY_API_KEY || '' }}
          ANTHROPIC_FOUNDRY_AUTH_TOKEN: ${{ contains(matrix.secrets, 'ANTHROPIC_FOUNDRY_AUTH_TOKEN') && secrets.ANTHROPIC_FOUNDRY_AUTH_TOKEN || '' }}
          ANTHROPIC_CUSTOM_HEADERS: ${{ contains(matrix.secrets, 'ANTHROPIC_CUSTOM_HEADERS') && secrets.ANTHROPIC_CUSTOM_HEADERS || '' }}
          CIHARNESS_APP_SECRETS: ${{ contains(matrix.secrets, 'CIHARNESS_APP_SECRETS') && secrets.CIHARNESS_APP_SECRETS || '' }}
      - &upload
        if: always()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.id }}-t${{ github.run_attempt }}
          path: ${{ runner.temp }}/ciharness-results/${{ matrix.id }}
          overwrite: true
          retention-days: 30

  check-1:
    name: ${{ matrix.id }}
    needs: plan
    if: ${{ !cancelled() && needs.plan.result != 'skipped' && needs.plan.outputs.checks }}
    runs-on: ${{ needs.plan.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.result != 'skipped' && needs.plan.outputs.checks || '[]') }}
    cache-mode: read
    permissions: {contents: read}
    services: *services
    steps: &check-steps
      - uses: $/action
        with:
          step: run
          job: ${{ matrix.id }}
          toolchains: ${{ matrix.toolchains }}
          node-version: ${{ matrix.node }}
          java-version: ${{ matrix.java }}
          python-version: ${{ matrix.python }}
          tools-cache: ${{ matrix.tools_cache }}
          packages-cache: ${{ matrix.packages_cache }}
        env:
          CIHARNESS_POSTGRES_URL: ${{ job.services.postgres.ports['5432'] && format('postgresql://postgres:throw-away@127.0.0.1:{0}/postgres', job.services.postgres.ports['5432']) || '' }}
          CIHARNESS_MYSQL_URL: ${{ job.services.mysql.ports['3306'] && format('mysql://root:throw-away@127.0.0.1:{0}/', job.services.mysql.ports['3306']) || '' }}
          CIHARNESS_APP_SECRETS: ${{ contains(matrix.secrets, 'CIHARNESS_APP_SECRETS') && secrets.CIHARNESS_APP_SECRETS || '' }}
      - *upload

  publish-1:
    needs: [plan, agent-1, check-1]
    if: ${{ !cancelled() && needs.plan.result != 'skipped' && needs.plan.outputs.wave }}
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 60
    permissions: *control-permissions
    outputs: *control-outputs
    steps:
      - id: control
        uses: $/action
        with:
          step: publish
          wave: ${{ needs.plan.outputs.wave }}

  agent-2:
    name: ${{ matrix.id }}
    needs: publish-1
    if: ${{ !cancelled() && needs.publish-1.result != 'skipped' && needs.publish-1.outputs.agents }}
    runs-on: ${{ needs.publish-1.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-1.result != 'skipped' && needs.publish-1.outputs.agents || '[]') }}
    cache-mode: read
    permissions: *agent-permissions
    services: *services
    steps: *agent-steps

  check-2:
    name: ${{ matrix.id }}
    needs: publish-1
    if: ${{ !cancelled() && needs.publish-1.result != 'skipped' && needs.publish-1.outputs.checks }}
    runs-on: ${{ needs.publish-1.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-1.result != 'skipped' && needs.publish-1.outputs.checks || '[]') }}
    cache-mode: read
    permissions: {contents: read}
    services: *services
    steps: *check-steps

  publish-2:
    needs: [publish-1, agent-2, check-2]
    if: ${{ !cancelled() && needs.publish-1.result != 'skipped' && needs.publish-1.outputs.wave }}
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 60
    permissions: *control-permissions
    outputs: *control-outputs
    steps:
      - id: control
        uses: $/action
        with:
          step: publish
          wave: ${{ needs.publish-1.outputs.wave }}

  agent-3:
    name: ${{ matrix.id }}
    needs: publish-2
    if: ${{ !cancelled() && needs.publish-2.result != 'skipped' && needs.publish-2.outputs.agents }}
    runs-on: ${{ needs.publish-2.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-2.result != 'skipped' && needs.publish-2.outputs.agents || '[]') }}
    cache-mode: read
    permissions: *agent-permissions
    services: *services
    steps: *agent-steps

  check-3:
    name: ${{ matrix.id }}
    needs: publish-2
    if: ${{ !cancelled() && needs.publish-2.result != 'skipped' && needs.publish-2.outputs.checks }}
    runs-on: ${{ needs.publish-2.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-2.result != 'skipped' && needs.publish-2.outputs.checks || '[]') }}
    cache-mode: read
    permissions: {contents: read}
    services: *services
    steps: *check-steps

  publish-3:
    needs: [publish-2, agent-3, check-3]
    if: ${{ !cancelled() && needs.publish-2.result != 'skipped' && needs.publish-2.outputs.wave }}
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 60
    permissions: *control-permissions
    outputs: *control-outputs
    steps:
      - id: control
        uses: $/action
        with:
          step: publish
          wave: ${{ needs.publish-2.outputs.wave }}

  agent-4:
    name: ${{ matrix.id }}
    needs: publish-3
    if: ${{ !cancelled() && needs.publish-3.result != 'skipped' && needs.publish-3.outputs.agents }}
    runs-on: ${{ needs.publish-3.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-3.result != 'skipped' && needs.publish-3.outputs.agents || '[]') }}
    cache-mode: read
    permissions: *agent-permissions
    services: *services
    steps: *agent-steps

  check-4:
    name: ${{ matrix.id }}
    needs: publish-3
    if: ${{ !cancelled() && needs.publish-3.result != 'skipped' && needs.publish-3.outputs.checks }}
    runs-on: ${{ needs.publish-3.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-3.result != 'skipped' && needs.publish-3.outputs.checks || '[]') }}
    cache-mode: read
    permissions: {contents: read}
    services: *services
    steps: *check-steps

  publish-4:
    needs: [publish-3, agent-4, check-4]
    if: ${{ !cancelled() && needs.publish-3.result != 'skipped' && needs.publish-3.outputs.wave }}
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 60
    permissions: *control-permissions
    outputs: *control-outputs
    steps:
      - id: control
        uses: $/action
        with:
          step: publish
          wave: ${{ needs.publish-3.outputs.wave }}

  agent-5:
    name: ${{ matrix.id }}
    needs: publish-4
    if: ${{ !cancelled() && needs.publish-4.result != 'skipped' && needs.publish-4.outputs.agents }}
    runs-on: ${{ needs.publish-4.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-4.result != 'skipped' && needs.publish-4.outputs.agents || '[]') }}
    cache-mode: read
    permissions: *agent-permissions
    services: *services
    steps: *agent-steps

  check-5:
    name: ${{ matrix.id }}
    needs: publish-4
    if: ${{ !cancelled() && needs.publish-4.result != 'skipped' && needs.publish-4.outputs.checks }}
    runs-on: ${{ needs.publish-4.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-4.result != 'skipped' && needs.publish-4.outputs.checks || '[]') }}
    cache-mode: read
    permissions: {contents: read}
    services: *services
    steps: *check-steps

  publish-5:
    needs: [publish-4, agent-5, check-5]
    if: ${{ !cancelled() && needs.publish-4.result != 'skipped' && needs.publish-4.outputs.wave }}
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 60
    permissions: *control-permissions
    outputs: *control-outputs
    steps:
      - id: control
        uses: $/action
        with:
          step: publish
          wave: ${{ needs.publish-4.outputs.wave }}

  agent-6:
    name: ${{ matrix.id }}
    needs: publish-5
    if: ${{ !cancelled() && needs.publish-5.result != 'skipped' && needs.publish-5.outputs.agents }}
    runs-on: ${{ needs.publish-5.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-5.result != 'skipped' && needs.publish-5.outputs.agents || '[]') }}
    cache-mode: read
    permissions: *agent-permissions
    services: *services
    steps: *agent-steps

  check-6:
    name: ${{ matrix.id }}
    needs: publish-5
    if: ${{ !cancelled() && needs.publish-5.result != 'skipped' && needs.publish-5.outputs.checks }}
    runs-on: ${{ needs.publish-5.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-5.result != 'skipped' && needs.publish-5.outputs.checks || '[]') }}
    cache-mode: read
    permissions: {contents: read}
    services: *services
    steps: *check-steps

  publish-6:
    needs: [publish-5, agent-6, check-6]
    if: ${{ !cancelled() && needs.publish-5.result != 'skipped' && needs.publish-5.outputs.wave }}
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 60
    permissions: *control-permissions
    outputs: *control-outputs
    steps:
      - id: control
        uses: $/action
        with:
          step: publish
          wave: ${{ needs.publish-5.outputs.wave }}

  agent-7:
    name: ${{ matrix.id }}
    needs: publish-6
    if: ${{ !cancelled() && needs.publish-6.result != 'skipped' && needs.publish-6.outputs.agents }}
    runs-on: ${{ needs.publish-6.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-6.result != 'skipped' && needs.publish-6.outputs.agents || '[]') }}
    cache-mode: read
    permissions: *agent-permissions
    services: *services
    steps: *agent-steps

  check-7:
    name: ${{ matrix.id }}
    needs: publish-6
    if: ${{ !cancelled() && needs.publish-6.result != 'skipped' && needs.publish-6.outputs.checks }}
    runs-on: ${{ needs.publish-6.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-6.result != 'skipped' && needs.publish-6.outputs.checks || '[]') }}
    cache-mode: read
    permissions: {contents: read}
    services: *services
    steps: *check-steps

  publish-7:
    needs: [publish-6, agent-7, check-7]
    if: ${{ !cancelled() && needs.publish-6.result != 'skipped' && needs.publish-6.outputs.wave }}
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 60
    permissions: *control-permissions
    outputs: *control-outputs
    steps:
      - id: control
        uses: $/action
        with:
          step: publish
          wave: ${{ needs.publish-6.outputs.wave }}

  agent-8:
    name: ${{ matrix.id }}
    needs: publish-7
    if: ${{ !cancelled() && needs.publish-7.result != 'skipped' && needs.publish-7.outputs.agents }}
    runs-on: ${{ needs.publish-7.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-7.result != 'skipped' && needs.publish-7.outputs.agents || '[]') }}
    cache-mode: read
    permissions: *agent-permissions
    services: *services
    steps: *agent-steps

  check-8:
    name: ${{ matrix.id }}
    needs: publish-7
    if: ${{ !cancelled() && needs.publish-7.result != 'skipped' && needs.publish-7.outputs.checks }}
    runs-on: ${{ needs.publish-7.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-7.result != 'skipped' && needs.publish-7.outputs.checks || '[]') }}
    cache-mode: read
    permissions: {contents: read}
    services: *services
    steps: *check-steps

  publish-8:
    needs: [publish-7, agent-8, check-8]
    if: ${{ !cancelled() && needs.publish-7.result != 'skipped' && needs.publish-7.outputs.wave }}
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 60
    permissions: *control-permissions
    outputs: *control-outputs
    steps:
      - id: control
        uses: $/action
        with:
          step: publish
          wave: ${{ needs.publish-7.outputs.wave }}

  agent-9:
    name: ${{ matrix.id }}
    needs: publish-8
    if: ${{ !cancelled() && needs.publish-8.result != 'skipped' && needs.publish-8.outputs.agents }}
    runs-on: ${{ needs.publish-8.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-8.result != 'skipped' && needs.publish-8.outputs.agents || '[]') }}
    cache-mode: read
    permissions: *agent-permissions
    services: *services
    steps: *agent-steps

  check-9:
    name: ${{ matrix.id }}
    needs: publish-8
    if: ${{ !cancelled() && needs.publish-8.result != 'skipped' && needs.publish-8.outputs.checks }}
    runs-on: ${{ needs.publish-8.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-8.result != 'skipped' && needs.publish-8.outputs.checks || '[]') }}
    cache-mode: read
    permissions: {contents: read}
    services: *services
    steps: *check-steps

  publish-9:
    needs: [publish-8, agent-9, check-9]
    if: ${{ !cancelled() && needs.publish-8.result != 'skipped' && needs.publish-8.outputs.wave }}
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 60
    permissions: *control-permissions
    outputs: *control-outputs
    steps:
      - id: control
        uses: $/action
        with:
          step: publish
          wave: ${{ needs.publish-8.outputs.wave }}

  agent-10:
    name: ${{ matrix.id }}
    needs: publish-9
    if: ${{ !cancelled() && needs.publish-9.result != 'skipped' && needs.publish-9.outputs.agents }}
    runs-on: ${{ needs.publish-9.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-9.result != 'skipped' && needs.publish-9.outputs.agents || '[]') }}
    cache-mode: read
    permissions: *agent-permissions
    services: *services
    steps: *agent-steps

  check-10:
    name: ${{ matrix.id }}
    needs: publish-9
    if: ${{ !cancelled() && needs.publish-9.result != 'skipped' && needs.publish-9.outputs.checks }}
    runs-on: ${{ needs.publish-9.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.publish-9.result != 'skipped' && needs.publish-9.outputs.checks || '[]') }}
    cache-mode: read
    permissions: {contents: read}
    services: *services
    steps: *check-steps

  publish-10:
    needs: [publish-9, agent-10, check-10]
    if: ${{ !cancelled() && needs.publish-9.result != 'skipped' && needs.publish-9.outputs.wave }}
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 60
    permissions: *control-permissions
    outputs: *control-outputs
    steps:
      - id: control
        uses: $/action
        with:
          step: publish
          wave: ${{ needs.publish-9.outputs.wave }}
          last: true

  # For a plan or a publish that broke off without a word. It uses no action and no Python, since those may be the cause.
  alarm:
    needs: [plan, publish-1, publish-2, publish-3, publish-4, publish-5, publish-6, publish-7, publish-8, publish-9, publish-10]
    if: ${{ !cancelled() && !contains(needs.*.outputs.ended, 'true') }}
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 10
    permissions:
      actions: write # to try once more
      contents: read
      issues: write
    steps:
      - env:
          TOKEN: ${{ github.token }}
          BUILD: ${{ github.event.inputs.build }}
          STALLED_EN: "⚠️ A job of ciharness's own broke off before it could publish or say why. [The run]({url}) has the log. Finished work is kept, and one more run is started now. If the build still stands still, mend the cause and comment `/ciharness resume`."
          UNSTARTED_EN: "⚠️ The build could not start, since a job of ciharness's own broke off. Nothing was spent. [The run]({url}) has the log: mend the cause, and re-run it."
          STALLED_ZH: "⚠️ ciharness 自身的一个任务意外中断，没来得及发布结果或说明原因。日志见[这次运行]({url})。已完成的工作不会丢失，现在会自动重试一次。如果构建仍然没有进展，请排除故障后评论 `/ciharness resume`。"
          UNSTARTED_ZH: "⚠️ ciharness 自身的一个任务意外中断，构建未能开始，也没有产生费用。日志见[这次运行]({url})；排除故障后，请重新运行它。"
        shell: bash
        run: |
          [[ $BUILD =~ ^[1-9][0-9]*$ ]] || exit 0
          api() {
            curl --silent --show-error --max-time 60 --header "Authorization: Bearer $TOKEN" "${@:2}" \
              "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$1"
          }
          state=$RUNNER_TEMP/state.json
          answer=$(api "contents/build-state.json?ref=ciharness/state/$BUILD" --retry 3 --output "$state" \
            --header "Accept: application/vnd.github.raw" --write-out "%{http_code}")
          if [[ $answer == 200 ]]; then
            key=$(sha256sum <"$state" | cut -c1-12) text=$STALLED_EN
            grep -q '^ "language": "zh"' "$state" && text=$STALLED_ZH
          elif [[ $answer == 404 ]]; then
            key=$GITHUB_RUN_ID text=$UNSTARTED_EN
            LC_ALL=C grep -qP '[\xe4-\xe9]|\\u[4-9]' "$GITHUB_EVENT_PATH" && text=$UNSTARTED_ZH
          else
            key=unread text="$STALLED_EN\\n\\n$STALLED_ZH"
          fi
          # One comment and one more try for each state, or a lasting fault would start runs for ever.
          marker="<!-- ciharness:alarm-$key -->"
          for page in $(seq 25); do
            comments=$(api "issues/$BUILD/comments?per_page=100&page=$page" --fail --retry 3)
            [[ $comments == *"ciharness:alarm-$key"* ]] && exit 0
            [[ $comments == *'"body"'* ]] || break
          done
          text=${text//"{url}"/$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID}
          post=(--fail --output /dev/null --header "Content-Type: application/json" --data)
          api "issues/$BUILD/comments" "${post[@]}" "{\"body\": \"$marker\\n$text\"}"
          if [[ $answer != 404 ]]; then
            api actions/workflows/ciharness.yml/dispatches "${post[@]}" "{\"ref\": \"$GITHUB_REF\", \"inputs\": {\"build\": \"$BUILD\"}}"
          fi
