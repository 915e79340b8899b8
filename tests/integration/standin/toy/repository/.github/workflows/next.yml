on:
  workflow_dispatch:
    inputs:
      earlier: {required: true}
permissions: {actions: read, issues: write}
jobs:
  adopt:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: result-b
          path: .dotted
          run-id: ${{ inputs.earlier }}
          github-token: ${{ secrets.GITHUB_TOKEN }}
      - uses: actions/upload-artifact@v7
        with: {name: nothing, path: .dotted}
      - uses: actions/upload-artifact@v7
        id: first
        with: {name: copy, path: .dotted, include-hidden-files: true}
      - uses: actions/upload-artifact@v7
        id: again
        continue-on-error: true
        with: {name: copy, path: .dotted, include-hidden-files: true}
      - uses: makers/ciharness@v1
        with:
          route: issues/1/comments
          body: '{"body": "${{ steps.first.outputs.artifact-id }} ${{ steps.again.outcome }}"}'
