#!/usr/bin/env bash
# install.sh FOLDER STEP: installs ciharness from the checkout that holds this script, with pinned dependencies.
# What a cache has put into FOLDER is kept.
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
venv=$1
install=("$PYTHON" -I -m pip --python "$venv/bin/python" install --quiet --disable-pip-version-check --no-deps --no-compile)

# The workspace may hold the app under test, whose modules must not stand in for Python's own.
cd "$source/action"
"$PYTHON" -m venv --without-pip "$venv"
pins=$(mktemp)
trap 'rm "$pins"' EXIT
case $2 in
  wake | plan | publish | trial) sed 's/.*/^&==/' not-for-control.txt | grep --invert-match --file - requirements.txt ;;
  *) cat requirements.txt ;;
esac >"$pins"
"${install[@]}" --requirement "$pins"
"${install[@]}" --no-build-isolation --force-reinstall "$source"
