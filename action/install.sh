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
case $2 in
  wake | plan | publish | trial)
    # Every wave waits for this, so no wheel is built: the checkout is used where it lies.
    mapfile -t pins < <({ echo '^#'; sed 's/.*/^&==/' not-for-control.txt; } | grep --invert-match --file - requirements.txt)
    "${install[@]}" "${pins[@]}"
    packages=("$venv"/lib/python*/site-packages)
    echo "$source/src" >"${packages[0]}/ciharness.pth"
    ;;
  *)
    "${install[@]}" --requirement requirements.txt
    "${install[@]}" --no-build-isolation --force-reinstall "$source"
    ;;
esac
