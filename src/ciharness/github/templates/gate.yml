# Drives every control of the app in a real browser. A pull request fails for what it broke, not for older faults.
name: ciharness gate
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          fetch-depth: 2 # the base too
      - uses: @PROJECT@@@REF@
        with:
