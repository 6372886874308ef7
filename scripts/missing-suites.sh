#!/bin/sh
# Names each outside suite that the tests leave out. `make test` and .ci/run end with
# it, since go test says nothing of a skipped test. docs/testing.md tells where to get them.
set -eu

missing() { echo "NOT TESTED: $1, as $2 is not set; see docs/testing.md"; }

if [ -z "${TANDEM_SHARED:-}" ]; then
	missing "piglit's suite" TANDEM_SHARED
	missing "SPIRV-Cross's suite" TANDEM_SHARED
	missing "the applications' shaders" TANDEM_SHARED
elif [ -z "${TANDEM_APPS:-}" ]; then
	missing "the applications' shaders" TANDEM_APPS
fi
