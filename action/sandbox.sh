#!/usr/bin/env bash
# Makes the sandbox work: installs bubblewrap, and lets it have the user namespaces that Ubuntu denies.
# It changes nothing where the sandbox works, and never fails: a build says what is still missing before it pays.
set -uo pipefail

works() {
  bwrap --unshare-user-try --unshare-net --unshare-pid --ro-bind / / --proc /proc true 2>/dev/null
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_bubblewrap() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y -qq bubblewrap >/dev/null
}

# A runner that is kept is its owner's to set up.
if [ "$(uname)" != Linux ] || [ "${RUNNER_ENVIRONMENT:-}" = self-hosted ] || works; then
  exit 0
fi
if ! command -v bwrap >/dev/null && command -v apt-get >/dev/null; then
  echo "Installing bubblewrap"
  install_bubblewrap || { as_root apt-get update -qq && install_bubblewrap; }
fi
limit=/proc/sys/kernel/apparmor_restrict_unprivileged_userns
if program=$(command -v bwrap) && ! works && grep -qs 1 "$limit"; then
  if [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ]; then
    echo 0 | as_root tee "$limit" >/dev/null
  else
    profile=/etc/apparmor.d/ciharness-bwrap
    echo "Allowing bubblewrap user namespaces, in $profile"
    printf 'abi <abi/4.0>,\nprofile ciharness-bwrap "%s" flags=(unconfined) {\n  userns,\n}\n' "$(realpath "$program")" |
      as_root tee "$profile" >/dev/null && as_root apparmor_parser --replace "$profile"
  fi
fi
exit 0
