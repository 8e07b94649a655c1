#!/bin/sh
# Usage: install-uv.sh PYTHON DIRECTORY
# Installs uv as DIRECTORY/bin/uv, and changes nothing outside DIRECTORY but download caches.
set -eu

mkdir -p "$2"
directory=$(cd "$2" && pwd)
# Outside the checkout, where pyenv cannot reject the command because of .python-version.
python=$(cd / && "$1" -c 'import sys; print(sys.executable)' 2>/dev/null) || python=$1

if "$python" -m pip --version >/dev/null 2>&1; then
  PIP_REQUIRE_VIRTUALENV=0 PIP_USER=0 \
    "$python" -m pip install --quiet --upgrade --only-binary uv --target "$directory" uv
elif "$python" -m venv "$directory" >/dev/null 2>&1; then
  "$directory/bin/python" -m pip install --quiet --only-binary uv uv
else
  # No pip and no ensurepip, as on a minimal Debian or Ubuntu: use uv's standalone installer.
  installer_url=https://astral.sh/uv/install.sh
  if installer=$(curl -fsSL "$installer_url" 2>/dev/null || wget -qO- "$installer_url" 2>/dev/null); then
    printf '%s\n' "$installer" | UV_UNMANAGED_INSTALL="$directory/bin" sh
  else
    echo "$1 has no pip, and $installer_url could not be downloaded. Install uv or pip, and retry." >&2
    exit 1
  fi
fi
