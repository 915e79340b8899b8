# GitHub has these, and actionlint 1.7.12 does not know them yet.
paths:
  .github/workflows/{pipeline,pipeline-oidc,trial}.yml:
    ignore:
      - unexpected key "cache-mode"
      - specifying action "\$/action" in invalid format
