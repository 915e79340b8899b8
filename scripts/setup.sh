# shellcheck shell=bash
# What scripts/demo and scripts/test share. Each step does nothing once it is done.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export PATH="$root/.venv/bin:$PATH:$root/.tools/bin"

fail() {
  echo "$1" >&2
  exit 2
}

# patiently COMMAND...: run it again while it fails on a lock, as apt does while a new machine updates itself.
patiently() {
  local output deadline=$((SECONDS + 600))
  until output=$(LC_ALL=C "$@" 2>&1); do
    if [ "$SECONDS" -ge "$deadline" ] || ! grep -qiE 'could not (get|set) lock|locked by another process' <<<"$output"; then
      echo "$output" >&2
      return 1
    fi
    echo "Waiting for the package manager, which is busy"
    sleep 3
  done
}

# apt_install PROGRAM PACKAGE...: install the packages unless the program is there. False where there is no apt.
apt_install() {
  command -v "$1" >/dev/null && return
  command -v apt-get >/dev/null || return 1
  local as_root=(env)
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  echo "Installing ${*:2}"
  patiently "${as_root[@]}" apt-get update -qq &&
    patiently "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${@:2}"
}

# From its makers' releases, or from the mirror of them that MICROMAMBA_RELEASES names.
install_micromamba() {
  command -v micromamba >/dev/null && return
  local releases=${MICROMAMBA_RELEASES:-https://github.com/mamba-org/micromamba-releases/releases/download}
  local machine address target="$root/.tools/bin/micromamba"
  machine=$(uname -m)
  address="$releases/2.3.3-0/micromamba-linux-${machine/x86_64/64}"
  apt_install curl curl || fail "Installing micromamba needs curl."
  echo "Installing micromamba into .tools"
  curl -fsSL --retry 3 --create-dirs --output "$target.part" "$address" ||
    fail "Cannot download $address. Install micromamba yourself, or set MICROMAMBA_RELEASES to a mirror."
  [ "$(sha256sum <"$target.part" | cut -c-64)" = "$(curl -fsSL --retry 3 "$address.sha256" | cut -c-64)" ] ||
    fail "The download of $address does not match its checksum."
  chmod +x "$target.part" && mv "$target.part" "$target"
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
    patiently playwright install --with-deps chromium
  fi
}
