# Each run is one wave of a build, and dispatches the next by this file's name.
name: ciharness
run-name: ciharness build ${{ inputs.build || '(new)' }}

on:
  workflow_dispatch:
    inputs:
      requirement:
        description: What to build / 需求
      base:
        description: The branch to build on, if not the default one
      build:
        description: Only to wake a build that exists, its issue's number

concurrency:
  group: ciharness-${{ inputs.build || github.run_id }}

permissions: {}

jobs:
  wave:
    uses: @PROJECT@/.github/workflows/pipeline.yml@@REF@
    # The most that any job gets. Those that run agents or the app can only read.
    permissions:
      actions: write
      contents: write
      issues: write
      pull-requests: write
      statuses: write
    # Only agents' jobs see these. Set the one that your agent needs.
    secrets:
      ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      ANTHROPIC_AUTH_TOKEN: ${{ secrets.ANTHROPIC_AUTH_TOKEN }}
      CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
      CODEX_API_KEY: ${{ secrets.CODEX_API_KEY }}
      CODEX_ACCESS_TOKEN: ${{ secrets.CODEX_ACCESS_TOKEN }}
      OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      CIHARNESS_MODEL_KEY: ${{ secrets.CIHARNESS_MODEL_KEY }}
