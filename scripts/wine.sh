#!/bin/sh
# Runs a Windows program under Wine, on a display and in a prefix of its own. go test takes it as -exec.
#
#   scripts/wine.sh PROGRAM.exe [ARGUMENT…]
set -eu

WINEPREFIX=${XDG_CACHE_HOME:-$HOME/.cache}/tandem-wine
# The overrides keep Wine from offering to download Mono and Gecko.
export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe='

if [ ! -e "$WINEPREFIX/ready" ]; then
	mkdir -p "$WINEPREFIX"
	xvfb-run -a sh -c 'wine wineboot --init && wineserver --wait' >&2
	# Go and Rust take random numbers from a library that Wine 8.0 lacks.
	random=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
	[ -e "$random" ] || x86_64-w64-mingw32-gcc -shared -o "$random" -x c - -ladvapi32 <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *data, SIZE_T size) { return RtlGenRandom(data, size); }
C
	touch "$WINEPREFIX/ready"
fi

# Wine's server must end before its display does, or the next program would find it without one.
# shellcheck disable=SC2016 # the inner shell expands these
exec xvfb-run -a sh -c 'wine "$@"; status=$?; wineserver --kill; wineserver --wait; exit $status' sh "$@"
