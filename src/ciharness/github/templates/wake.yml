# Checks who caused an event, and dispatches ciharness.yml. It checks nothing out and has no secret.
name: ciharness wake

on: # zizmor: ignore[dangerous-triggers] (a comment's text is only parsed, and its sender is checked)
  issues:
    types: [opened, labeled]
  issue_comment:
    types: [created]
  pull_request_review:
    types: [submitted]
  pull_request:
    types: [closed, reopened]
  push:
    branches: ["**"]
  schedule:
    # Wakes a build that has stalled. Each time costs one runner minute.
    - cron: "17 */6 * * *"

permissions: {}

jobs:
  wake:
    # This only saves runner minutes. The step decides who may start what.
    if: >-
      github.event_name == 'schedule'
      || github.event_name == 'push'
      && (github.ref_name == github.event.repository.default_branch || startsWith(github.ref_name, 'ciharness/build/'))
      || (github.event_name == 'issues' || github.event_name == 'issue_comment')
      && (contains(github.event.issue.labels.*.name, 'ciharness') || startsWith(github.event.issue.title, '[ciharness]')
      || contains(github.event.issue.body, '### Requirement / '))
      || github.event_name == 'issue_comment'
      && (contains(github.event.comment.body, 'ciharness') || contains(github.event.issue.body, '<!-- ciharness:'))
      || startsWith(github.event.pull_request.head.ref, 'ciharness/build/')
      && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      actions: write
      contents: read
      issues: read
      pull-requests: read
    steps:
      - uses: @PROJECT@@@REF@
        with:
          step: wake
