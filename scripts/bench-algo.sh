#!/bin/sh
# Runs the algorithms of `tandem bench`, then CUB and cuBLAS on the same card, and
# prints the ratios. Needs an NVIDIA GPU and nvcc.
#
#   scripts/bench-algo.sh [flags of tandem bench]
#
# TANDEM names the command; by default it is the tandem on the PATH.
set -eu

command -v nvcc >/dev/null || {
	echo "nvcc is not on the PATH; install the CUDA toolkit" >&2
	exit 1
}
results=$(mktemp -d)
trap 'rm -rf "$results"' EXIT

nvcc -O2 -arch=native -o "$results/peers" "$(dirname "$0")/peers.cu" -lcublas
status=0
"${TANDEM:-tandem}" bench --only 'map,reduce,scan,sort,matrix product' "$@" >"$results/kit" || status=$?
"$results/peers" >"$results/cuda"
cat "$results/kit"

# The columns of the bench's table lie at least three spaces apart.
awk -F '\t|   +' '
	BEGIN {
		printf "%-8s %-16s %16s %8s %7s\n", "device", "work", "Tandem", "CUDA", "ratio"
	}
	NR == FNR { cuda[$1] = $2; next }
	/^[a-z]+:[0-9]+/ { split($1, words, " "); device = words[1] }
	{ work = $1; sub(/^ +/, "", work) }
	work in cuda { printf "%-8s %-16s %16s %8s %6.1f%%\n", device, work, $2, cuda[work], 100 * $2 / cuda[work] }
' "$results/cuda" "$results/kit"
exit "$status"
