#!/usr/bin/env bash
# Installs ciharness from the checkout that holds this script, with pinned dependencies, into the folder given.
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
venv=$1
install=("$venv/bin/python" -I -m pip install --quiet --disable-pip-version-check --no-deps --no-compile)

# The workspace may hold the app under test, whose modules must not stand in for Python's own.
cd "$source/action"
"$PYTHON" -m venv "$venv"
"${install[@]}" --requirement requirements.txt
"${install[@]}" --no-build-isolation "$source"
