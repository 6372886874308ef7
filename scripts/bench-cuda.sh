#!/bin/sh
# Runs `tandem bench` beside CUDA's saxpy. Needs an NVIDIA GPU and nvcc.
#
#   scripts/bench-cuda.sh [flags of tandem bench]
#
# TANDEM names the command; by default it is the tandem on the PATH.
set -eu

if ! command -v nvcc >/dev/null; then
	echo "nvcc is not on the PATH; install the CUDA toolkit, or run tandem bench alone" >&2
	exit 1
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

nvidia-smi --query-gpu=name,driver_version --format=csv,noheader
nvcc -O2 -arch=native -o "$work/saxpy" "$(dirname "$0")/saxpy.cu"
cuda=$("$work/saxpy")
status=0
"${TANDEM:-tandem}" bench "$@" >"$work/table" || status=$?

awk -v cuda="$cuda" '
	BEGIN { split(cuda, rate); best = rate[1] > rate[2] ? rate[1] : rate[2] }
	{ print }
	/^[a-z]+:[0-9]+/ { device = $1 }
	$1 == "saxpy" && $3 == "GB/s" {
		shares = shares sprintf("%s reaches %.0f%% of the faster\n", device, 100 * $2 / best)
	}
	END { printf "\nCUDA saxpy: %d GB/s with a float a thread, %d GB/s with a float4\n%s", rate[1], rate[2], shares }
' "$work/table"
exit "$status"
