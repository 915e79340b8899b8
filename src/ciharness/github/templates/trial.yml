# Dispatch this to start the recorded build. Dispatch it again for a report on what was seen.
name: ciharness trial

on:
  workflow_dispatch:

permissions: {}

jobs:
  trial:
    uses: @PROJECT@/.github/workflows/trial.yml@@REF@
    permissions:
      actions: write
      contents: write
      issues: write
      pull-requests: read
