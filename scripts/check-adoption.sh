#!/bin/sh
# Uses Tandem as a newcomer would, from outside the checkout: the README's steps from a
# clone, the command from `go install` at a version, and a release archive.
#
#   scripts/check-adoption.sh ARCHIVE.tar.gz
set -eu

module=github.com/tandem-gpu/tandem
root=$(cd "$(dirname "$0")/.." && pwd)
archive=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
work=$(mktemp -d)
version=
server=

clean_up() {
	[ -z "$server" ] || kill "$server"
	if [ -n "$version" ]; then # the module cache must not keep a version that exists nowhere
		cache=$(go env GOMODCACHE)
		chmod -R u+w "$cache/$module@$version"
		rm -rf "${cache:?}/$module@$version" "$cache/cache/download/$module/@v/$version".*
	fi
	rm -rf "$work"
}
trap clean_up EXIT

expect() {
	want=$1
	shift
	got=$("$@")
	case $got in
	*"$want"*) echo "ok  $*" ;;
	*)
		printf 'FAIL %s\nprinted: %s\nwant:    %s\n' "$*" "$got" "$want" >&2
		exit 1
		;;
	esac
}

# The working tree, as a repository that stands in for the module's own.
mkdir "$work/repository" "$work/archive"
(cd "$root" && git ls-files -z --cached --others --exclude-standard | tar --null -T - -cf -) | tar -C "$work/repository" -xf -
git -C "$work/repository" init -q -b main
git -C "$work/repository" add -A
git -C "$work/repository" -c user.name=check -c user.email=check@invalid commit -q -m "The working tree"

# block LANGUAGE N prints the README's Nth block of code in a language.
block() {
	awk -v fence="\`\`\`$1" -v n="$2" '$0 == fence && ++seen == n { inside = 1; next } inside && /^```$/ { exit } inside' "$root/README.md"
}

# The README's `tandem serve` would never end, so this ends it once it serves the program.
tandem() {
	if [ "$1" != serve ]; then
		command tandem "$@"
		return
	fi
	env tandem "$@" >"$work/served" 2>&1 &
	server=$!
	for _ in $(seq 600); do
		url=$(grep -o -m 1 'http://127.0.0.1:[0-9]*' "$work/served") || url=
		if [ -n "$url" ] && curl -fs --noproxy '*' -o /dev/null "$url/main.wasm"; then
			kill "$server"
			server=
			return
		fi
		sleep 1
	done
	cat "$work/served" >&2
	return 1
}

git clone -q "$work/repository" "$work/a clone"
cd "$work/a clone"
eval "$(block sh 2)"
block go 1 >main.go
eval "$(block sh 3)" >"$work/printed"
expect "[12 24 36 48]" cat "$work/printed"

# The same program on Vulkan, with nothing but Go on the path.
mkdir "$work/plain" && cp go.mod "$work/plain"
sed s/backend_wgpu/backend_vk/ main.go >"$work/plain/main.go"
(cd "$work/plain" && go mod tidy && env -u CC -u CGO_ENABLED PATH="$(go env GOROOT)/bin" go build -o program .)
expect CGO_ENABLED=0 go version -m "$work/plain/program"
expect "[12 24 36 48]" "$work/plain/program"

export GOPRIVATE=$module GOBIN="$work/bin" GIT_CONFIG_COUNT=1
export GIT_CONFIG_KEY_0="url.file://$work/repository.insteadOf" GIT_CONFIG_VALUE_0="https://$module"
version=$(cd "$work" && go list -m -f '{{.Version}}' "$module@$(git -C "$work/repository" rev-parse HEAD)")
go install "$module/cmd/tandem@$version"
tar -C "$work/archive" --strip-components=1 -xzf "$archive"
GOOS=js GOARCH=wasm go build -o main.wasm .
for tandem in "$work/bin/tandem" "$work/archive/tandem"; do
	expect matches "$tandem" demo --dash=false main.go
	expect "[12 24 36 48]" "$tandem" wasm-exec main.wasm
	rm -rf site
	"$tandem" build . -o site
	expect index.html ls site
done
