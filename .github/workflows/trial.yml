# Tries on github.com what no test can, with the recorded build and no model key.
# `ciharness init --trial` writes its caller into a scratch repository.
name: ciharness trial

on:
  workflow_call:

permissions: {}
cache-mode: none

jobs:
  build:
    name: Start the recorded build, or report on it
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      actions: write
      contents: write
      issues: write
      pull-requests: read
    steps:
      - uses: $/action
        with:
          step: trial

  matrix-job:
    name: A matrix job that ${{ matrix.fate }} on purpose
    runs-on: ubuntu-24.04
    timeout-minutes: 1
    strategy:
      fail-fast: false
      matrix:
        fate: [passes, overruns]
    steps:
      - run: touch result
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.fate }}-t${{ github.run_attempt }}
          path: result
          retention-days: 1
      - if: matrix.fate == 'overruns' && github.run_attempt == '1'
        run: sleep 120

  after:
    name: The job after the matrix
    needs: matrix-job
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      actions: read
    steps:
      - env:
          GH_TOKEN: ${{ github.token }}
          RESULT: ${{ needs.matrix-job.result }}
        run: |
          {
            echo "This job ran after a matrix that ended in: $RESULT."
            echo "Re-run the failed jobs. The list must then hold both passes-t1 and overruns-t2."
            gh api "repos/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID/artifacts" --jq '"- " + .artifacts[].name'
          } >> "$GITHUB_STEP_SUMMARY"
