#!/bin/sh
# A workflow's token may only push workflow files that some branch already has, at the same path.
[ -n "$WORKFLOW_TOKEN" ] || exit 0
case $3 in *[!0]*) ;; *) exit 0 ;; esac

known=$(git for-each-ref --format='%(objectname)' refs/heads | while read -r tip; do
    git ls-tree -r "$tip" -- .github/workflows
done)
git ls-tree -r "$3" -- .github/workflows | while IFS= read -r entry; do
    case $known in *"$entry"*) continue ;; esac
    path=$(printf '%s' "$entry" | cut -f2)
    echo "refusing to allow a GitHub App to create or update workflow \`$path\` without \`workflows\` permission" >&2
    exit 1
done
