#!/bin/sh
# Names each outside suite that the tests leave out. `make test` and .ci/run end with
# it, since go test says nothing of a skipped test. docs/testing.md tells where to get them.
#
#   scripts/missing-suites.sh [ci]
set -eu

missing() { echo "NOT TESTED: $1, as $2 is not set; see docs/testing.md"; }

if [ "${1:-}" = ci ] && ! command -v "${MICROMAMBA:-micromamba}" >/dev/null; then
	echo "NOT TESTED: current Mesa, as micromamba is not on the PATH; see docs/testing.md"
fi
if [ -z "${TANDEM_SHARED:-}" ]; then
	missing "piglit's suite" TANDEM_SHARED
	missing "SPIRV-Cross's suite" TANDEM_SHARED
	missing "the applications' shaders" TANDEM_SHARED
elif [ -z "${TANDEM_APPS:-}" ]; then
	missing "the applications' shaders" TANDEM_APPS
fi
if [ -z "${TANDEM_GGML:-}" ]; then
	missing "ggml's shaders" TANDEM_GGML
fi
