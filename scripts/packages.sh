#!/bin/sh
# Says which system packages are missing, and on Debian or Ubuntu installs them.
#
#   scripts/packages.sh run|test|ci
#
# run is enough to build Tandem and run it on software devices; test and ci add to it.
set -eu

run="gcc libc6-dev libgl1-mesa-dev libegl-dev libgl1-mesa-dri xorg-dev libvulkan1 mesa-vulkan-drivers"
test="$run git xvfb xauth glslang-tools spirv-tools vulkan-tools mesa-utils libvulkan-dev vulkan-validationlayers"
case "${1:-}" in
run) wanted=$run ;;
test) wanted=$test ;;
ci) wanted="$test gcc-mingw-w64-x86-64 wine wine64 qemu-user shellcheck flake8 mypy curl" ;;
*)
	echo "usage: $0 run|test|ci" >&2
	exit 2
	;;
esac

has() {
	for program; do command -v "$program" >/dev/null && return; done
	return 1
}

if [ "$1" != run ] && [ -z "${TANDEM_BROWSER:-}" ] && ! has chromium chromium-browser google-chrome google-chrome-stable; then
	if grep -qs '^ID=ubuntu' /etc/os-release; then wanted="$wanted chromium-browser"; else wanted="$wanted chromium"; fi
fi
if [ "$1" = ci ] && ! has firefox; then
	if grep -qs '^ID=ubuntu' /etc/os-release; then wanted="$wanted firefox"; else wanted="$wanted firefox-esr"; fi
fi
if [ "$1" = ci ] && ! has npm; then wanted="$wanted nodejs npm"; fi

if ! has apt-get || ! has dpkg-query; then
	echo "This is not Debian or Ubuntu. Tandem needs your system's equivalents of: $wanted" >&2
	exit 0
fi

missing=
for package in $wanted; do
	dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Missing system packages:$missing" >&2
as_root=
if [ "$(id -u)" != 0 ]; then
	if ! has sudo; then
		echo "Install them as root: apt-get install$missing" >&2
		exit 1
	fi
	as_root=sudo
fi
echo "Installing them." >&2
$as_root apt-get update -q
# shellcheck disable=SC2086 # one word for each package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends $missing
