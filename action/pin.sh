#!/usr/bin/env bash
# Writes requirements.txt afresh: the newest versions that pyproject.toml allows, and what builds the package.
set -euo pipefail

cd "$(dirname "$0")/.."
echo hatchling | uv pip compile pyproject.toml - --quiet --python-version 3.11 --python-platform linux \
    --no-annotate --custom-compile-command action/pin.sh --output-file action/requirements.txt "$@"
