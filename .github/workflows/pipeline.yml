# One wave of a build. Its caller is `.github/workflows/ciharness.yml`, as `ciharness init` writes it.
# The steps read that dispatch's inputs from the event file, and publish dispatches the next wave.
# Each job checks ciharness out, since GitHub refuses the bare `$/` that would name an action at the root.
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

permissions: {}
# These runs are on the default branch, whose cache every other branch would trust.
cache-mode: none

jobs:
  plan:
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 60
    permissions:
      contents: write # for the claim alone
      issues: read
      pull-requests: read
    outputs:
      agents: ${{ steps.plan.outputs.agents }}
      checks: ${{ steps.plan.outputs.checks }}
      wave: ${{ steps.plan.outputs.wave }}
      runner: ${{ steps.plan.outputs.runner }}
    steps:
      - name: Fetch ciharness, at this workflow's own commit
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: ciharness
          persist-credentials: false
      - id: plan
        uses: ./ciharness # zizmor: ignore[self-repository]
        with:
          step: plan

  agent:
    name: ${{ matrix.id }}
    needs: plan
    if: needs.plan.outputs.agents != '[]'
    runs-on: ${{ needs.plan.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    permissions:
      actions: read # for the gate's evidence
      contents: read
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.agents || '[]') }}
    services:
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
    steps:
      - name: Fetch ciharness, at this workflow's own commit
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: ciharness
          persist-credentials: false
      - name: Make sure that there is room for the result, before it is paid for
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: room-for-${{ matrix.id }}
          path: ciharness/action.yml
          overwrite: true
          retention-days: 1
      - uses: ./ciharness # zizmor: ignore[self-repository]
        with:
          step: run
          job: ${{ matrix.id }}
          toolchains: ${{ matrix.toolchains }}
        env:
          CIHARNESS_POSTGRES_URL: ${{ job.services.postgres.ports['5432'] && format('postgresql://postgres:throw-away@127.0.0.1:{0}/postgres', job.services.postgres.ports['5432']) || '' }}
          CIHARNESS_MYSQL_URL: ${{ job.services.mysql.ports['3306'] && format('mysql://root:throw-away@127.0.0.1:{0}/', job.services.mysql.ports['3306']) || '' }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          ANTHROPIC_AUTH_TOKEN: ${{ secrets.ANTHROPIC_AUTH_TOKEN }}
          CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
          CODEX_API_KEY: ${{ secrets.CODEX_API_KEY }}
          CODEX_ACCESS_TOKEN: ${{ secrets.CODEX_ACCESS_TOKEN }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          CIHARNESS_MODEL_KEY: ${{ secrets.CIHARNESS_MODEL_KEY }}
      - if: always()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.id }}-t${{ github.run_attempt }}
          path: ${{ runner.temp }}/ciharness-results/${{ matrix.id }}
          overwrite: true
          retention-days: 30

  check:
    name: ${{ matrix.id }}
    needs: plan
    if: needs.plan.outputs.checks != '[]'
    runs-on: ${{ needs.plan.outputs.runner || inputs.runner }}
    timeout-minutes: ${{ matrix.minutes }}
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.checks || '[]') }}
    services:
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
    steps:
      - name: Fetch ciharness, at this workflow's own commit
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: ciharness
          persist-credentials: false
      - uses: ./ciharness # zizmor: ignore[self-repository]
        with:
          step: run
          job: ${{ matrix.id }}
          toolchains: ${{ matrix.toolchains }}
        env:
          CIHARNESS_POSTGRES_URL: ${{ job.services.postgres.ports['5432'] && format('postgresql://postgres:throw-away@127.0.0.1:{0}/postgres', job.services.postgres.ports['5432']) || '' }}
          CIHARNESS_MYSQL_URL: ${{ job.services.mysql.ports['3306'] && format('mysql://root:throw-away@127.0.0.1:{0}/', job.services.mysql.ports['3306']) || '' }}
      - if: always()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.id }}-t${{ github.run_attempt }}
          path: ${{ runner.temp }}/ciharness-results/${{ matrix.id }}
          overwrite: true
          retention-days: 30

  publish:
    needs: [plan, agent, check]
    if: ${{ !cancelled() }}
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 60
    permissions:
      actions: write # to dispatch the next wave
      contents: write
      issues: write
      pull-requests: write
      statuses: write
    steps:
      - name: Fetch ciharness, at this workflow's own commit
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: ciharness
          persist-credentials: false
      - uses: ./ciharness # zizmor: ignore[self-repository]
        with:
          step: publish
          wave: ${{ needs.plan.outputs.wave }}
