on:
  workflow_call:
    secrets:
      KEY:
jobs:
  part:
    runs-on: ubuntu-24.04
    permissions: {contents: read}
    cache-mode: none
    strategy:
      matrix:
        id: [a, b]
    services:
      postgres:
        image: ${{ matrix.id == 'a' && 'postgres:16' || '' }}
        ports: [5432]
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - env:
          PORT: ${{ job.services.postgres.ports[5432] }}
          KEY: ${{ secrets.KEY }}
        run: |
          mkdir out
          echo "$(git branch --show-current) port=$PORT key=${#KEY}" | tee out/result out/.hidden >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        with:
          name: result-${{ matrix.id }}
          path: out
      - uses: $/
        with: {route: issues/1/comments, body: '{"body": "from a part"}'}
  publish:
    needs: part
    runs-on: ubuntu-24.04
    permissions: {actions: write}
    steps:
      - uses: actions/checkout@v7
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: side
      - uses: actions/download-artifact@v8
        with: {pattern: result-*, path: in/both}
      - uses: actions/download-artifact@v8
        with: {pattern: "*-a", path: in/one}
      - run: find in -type f | sort >> "$GITHUB_STEP_SUMMARY"
      - uses: ./side
        with:
          route: actions/workflows/next.yml/dispatches
          body: '{"ref": "main", "inputs": {"earlier": "${{ github.run_id }}"}}'
