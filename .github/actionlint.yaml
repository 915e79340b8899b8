# GitHub has these, and actionlint 1.7.12 does not know them yet.
paths:
  .github/workflows/{pipeline,trial}.yml:
    ignore:
      - unexpected key "cache-mode"
      - property "workflow_(repository|sha)" is not defined
