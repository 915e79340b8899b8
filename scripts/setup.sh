# shellcheck shell=bash
# What scripts/demo and scripts/test share. Each step does nothing once it is done.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export PATH="$root/.venv/bin:$PATH:$root/.tools/bin"

fail() {
  echo "$1" >&2
  exit 2
}

# apt_install PROGRAM PACKAGE...: install the packages unless the program is there. False where there is no apt.
apt_install() {
  command -v "$1" >/dev/null && return
  command -v apt-get >/dev/null || return 1
  local as_root=(env)
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  echo "Installing ${*:2}"
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${@:2}" >/dev/null
}

# install_package [EXTRA]: this checkout into .venv, at the pinned versions.
install_package() {
  local pins=("$root/action/requirements.txt" "$root/scripts/requirements.txt") stamp="$root/.venv/installed-${1:-base}" wanted
  wanted=$(cat "$root/pyproject.toml" "${pins[@]}" | cksum)
  [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || fail "ciharness needs Python 3.11 or later as python3."
  echo "Installing ciharness into .venv"
  [ -x "$root/.venv/bin/pip" ] || python3 -m venv "$root/.venv"
  (cd "$root" && .venv/bin/pip install --quiet --disable-pip-version-check -c action/requirements.txt -c scripts/requirements.txt -e ".${1:+[$1]}")
  echo "$wanted" >"$stamp"
}

install_browser() {
  python -c 'from ciharness.browser.launch import find_browser; find_browser()' 2>/dev/null && return
  # Ubuntu's chromium package is a snap, which cannot read our temporary folders.
  if ! grep -qs '^ID=debian' /etc/os-release || ! apt_install chromium-headless-shell chromium-headless-shell fonts-noto-cjk; then
    playwright install --with-deps chromium
  fi
}
