#!/bin/sh
# On Debian and Ubuntu, installs the system packages that `run`, `test`, `installers` or `wine` lacks. Elsewhere it does nothing.
set -eu
command -v apt-get >/dev/null && command -v dpkg-query >/dev/null || exit 0

wanted="libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libx11-xcb1 libxcb-cursor0
    libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-shm0
    libxcb-sync1 libxcb-xfixes0 libxcb-xkb1"
case $1 in
    test) wanted="$wanted xvfb xauth xdotool" ;;
    installers) wanted="$wanted nsis zip" ;;
    wine) wanted="$wanted xvfb xauth xdotool wine wine64 gcc-mingw-w64-x86-64-win32 fonts-dejavu-core" ;;
esac
"${PYTHON:-python3}" -c 'import ensurepip' 2>/dev/null || wanted="$wanted python3-venv"

missing=""
for package in $wanted; do
    # Newer releases add t64 to some names.
    dpkg-query -W -f '${Status}\n' "$package" "${package}t64" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "nnsim needs these system packages, and will now install them with apt-get:$missing"
[ "$(id -u)" = 0 ] && as_root="" || as_root=sudo
$as_root apt-get update
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $missing
