# The ruleset requires `ciharness` of every pull request. A build earns it as a status; any other gets it from this job.
name: ciharness pass

on:
  pull_request:
  merge_group:

permissions: {}

jobs:
  pass:
    # A skipped job counts as passed, so on a build's pull request it must not bear the required name.
    name: ${{ startsWith(github.head_ref, 'ciharness/build/') && 'not for builds' || 'ciharness' }}
    if: ${{ !startsWith(github.head_ref, 'ciharness/build/') }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - run: echo "This pull request is not a ciharness build."
