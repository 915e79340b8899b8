on: pull_request_review
jobs:
  look:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - env:
          STATE: ${{ github.event.review.state }}
        run: |
          echo "$GITHUB_ACTOR $STATE $GITHUB_REF $GITHUB_RUN_ATTEMPT $(git rev-parse HEAD)" >> "$GITHUB_STEP_SUMMARY"
          git push origin HEAD:refs/heads/stolen
