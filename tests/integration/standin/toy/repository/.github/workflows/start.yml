on:
  issues:
    types: [opened]
jobs:
  call:
    permissions: {contents: read, actions: write}
    uses: makers/ciharness/.github/workflows/pipeline.yml@v1
    secrets:
      KEY: ${{ secrets.KEY }}
