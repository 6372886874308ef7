# `make demo` and `make test` install the system packages that they need.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
GOLANGCI_LINT ?= golangci-lint
FIREFOX ?= firefox

# `make lint` runs vet.
TEST = go test -vet=off
# Packages start in the order given, so the longest go first.
LONGEST = ./tests/conformance ./tests/dashboard ./tests/piglit ./tests/pages ./tests/differential ./compute/algo ./internal/wasm/shrink
# What shares memory between goroutines, apart from the suites that test-race takes a part of.
CONCURRENT = ./tests/faults ./tests/load ./compute ./compute/inspect ./compute/internal/... ./shaders ./examples/search \
	./backend_cpu ./backend_cpu/debugger ./backend_gl/... ./backend_vk/... ./backend_wgpu/... ./internal/backend/... \
	./internal/web/... ./web/... ./window/... ./internal/wasm/runner
# What runs in Chromium as well, in test-browser and in test-browser-suites. The tests of
# internal/wasm/shrink run the conformance suite there too, with -short.
BROWSER = ./examples/transformer ./tests/load ./tests/lowering ./backend_wgpu/... ./wasm/canvas ./internal/backend/jscallback ./backend_cpu/internal/jit/lir
BROWSER_SUITES = ./tests/conformance ./tests/piglit ./compute/algo ./compute/array ./tests/suites
# What runs in Firefox and on a current Mesa as well.
PORTABLE = ./tests/conformance ./compute/algo
# The tests that each of the CPU device's targets takes.
COMPILED = ^Test(Cases|BuiltIns|Execution|WildPrograms|RandomCooperationCompiled)$$
# What runs on the backend vk. `make test-vk VK_FLAGS= VK_PROGRAMS=` runs all of it.
VULKAN = ./tests/conformance ./compute/algo ./compute/array ./tests/piglit ./tests/differential ./tests/faults ./tests/load ./tests/lowering ./backend_vk/... ./internal/backend/vk
VK_FLAGS = -short -skip 'SPIRVOf|Reducer|HaveEveryBug|Compiled$$|^TestLongChains'
VK_PROGRAMS = 16

.PHONY: demo build test test-native test-race test-browser test-browser-suites test-firefox test-mesa test-vk test-arm64 test-wine lint cross windows adoption dist

demo: build
	bin/tandem demo $(if $(FILE),-- "$$FILE")

build:
	@scripts/packages.sh run
	go build -o bin/tandem ./cmd/tandem

test:
	@scripts/packages.sh test
	@$(MAKE) --no-print-directory test-native test-browser; status=$$?; scripts/missing-suites.sh; exit $$status

test-native test-race test-browser test-browser-suites test-firefox test-mesa test-vk test-arm64: export TANDEM_CACHE = off

test-native:
	$(TEST) $(LONGEST) ./...
	TANDEM_TEST_DEVICES=cpu:portable $(TEST) -short -run '$(COMPILED)' ./tests/piglit ./tests/differential

# For the conformance suite OpenGL's context comes from GLFW here, and from EGL in the other targets.
test-race:
	@scripts/packages.sh test
	$(TEST) -race $(CONCURRENT)
	TANDEM_GL_CONTEXT=glfw xvfb-run -a $(TEST) -race -short -count=1 ./tests/conformance
	$(TEST) -race -run 'AtOnce|Cancel' ./compute/algo ./compute/array
	$(TEST) -race -skip 'EveryView|NothingIsHidden|^TestPage$$|^TestDebugger$$' ./tests/dashboard

WASM = GOOS=js GOARCH=wasm $(TEST) -exec "'$(CURDIR)/bin/tandem' wasm-exec"

test-browser: build
	$(WASM) $(BROWSER)

test-browser-suites: build
	TANDEM_WASM_READ="$$TANDEM_SHARED:$$TANDEM_APPS:$$TANDEM_GGML" $(WASM) $(BROWSER_SUITES)

test-firefox: export TANDEM_BROWSER = $(FIREFOX)
test-firefox: build
	$(TEST) -run 'PassesOn|Granted|Abnormal|Policy|KilledRunner' ./internal/wasm/runner
	TANDEM_DEVICE=wgpu $(WASM) -timeout 20m $(PORTABLE)

# This needs micromamba.
test-mesa:
	scripts/current-mesa.sh
	for device in gl wgpu; do \
		TANDEM_DEVICE=$$device TANDEM_TEST_DEVICES=$$device $(TEST) -exec "'$(CURDIR)/scripts/current-mesa.sh'" $(PORTABLE) || exit; \
	done
	TANDEM_DEVICE=vk TANDEM_TEST_DEVICES=vk $(TEST) -exec "'$(CURDIR)/scripts/current-mesa.sh'" -run 'Cooperative|InOneSubgroup|ItIsUndone|UnequalFences|TheHeader' $(PORTABLE) ./internal/backend/vk

# A Cortex-A53 has nothing past ARMv8.0. With Vulkan the tests would need a C library for it.
ARM64 = GOOS=linux GOARCH=arm64 CGO_ENABLED=0 TANDEM_DEVICE=cpu TANDEM_TEST_DEVICES=cpu TANDEM_PROGRAMS=24 \
	$(TEST) -tags novk -short -exec 'qemu-aarch64 -cpu cortex-a53'

test-arm64:
	$(ARM64) -run '$(COMPILED)|EveryMode|StopsEndless|AcrossTheirRange' \
		./tests/conformance ./tests/piglit ./tests/differential ./backend_cpu ./backend_cpu/internal/jit/steps
	$(ARM64) -skip /portable ./backend_cpu/internal/jit/lir
	$(ARM64) -run '^Test(Sort|Reduce|Histogram|MatMul)$$/^cpu:0$$' ./compute/algo

# Without cgo, and under Khronos's validation layer.
test-vk:
	@scripts/packages.sh test
	CGO_ENABLED=0 TANDEM_DEVICE=vk TANDEM_TEST_DEVICES=vk TANDEM_PROGRAMS=$(VK_PROGRAMS) \
		$(TEST) -exec "'$(CURDIR)/scripts/validate-vulkan.sh'" $(VK_FLAGS) $(VULKAN)

# golangci-lint's cache holds absolute paths, so findings that another checkout
# left there would come back without their nolint comments.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache
lint:
	@unformatted=$$(git ls-files '*.go' | xargs gofmt -l); [ -z "$$unformatted" ] || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	$(GOLANGCI_LINT) run
	GOOS=js GOARCH=wasm $(GOLANGCI_LINT) run $(BROWSER) $(BROWSER_SUITES) ./compute/... ./wasm/dash/... ./wasm/internal/engine ./window/... ./examples/ripples
	shellcheck scripts/*.sh .ci/run
	git ls-files '*.py' | xargs flake8 --max-line-length 160
	mypy --disallow-untyped-defs --ignore-missing-imports --no-site-packages --cache-dir bin/mypy-cache scripts/cuda
	npm ci --no-audit --no-fund
	npm run check

# Builds for the systems that the tests do not run on.
cross: windows
	CGO_ENABLED=0 go build -o bin/tandem-nocgo ./cmd/tandem
	bin/tandem-nocgo demo --dash=false go.sum
	bin/tandem-nocgo run tests/window/testdata/show.comp -n 8,4 --show heat 2>&1 | grep 'no display: .* without cgo'
	CGO_ENABLED=0 go build -tags novk -o bin/tandem-static ./cmd/tandem
	! readelf -l bin/tandem-static | grep INTERP
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -o bin/tandem-darwin ./cmd/tandem

WINDOWS = CGO_ENABLED=1 GOOS=windows GOARCH=amd64 CC=x86_64-w64-mingw32-gcc

windows:
	@scripts/packages.sh ci
	$(WINDOWS) go build -o bin/tandem.exe ./cmd/tandem

# Under Wine, wgpu:0 is Vulkan. Its Direct3D 12 opens, but can compile no kernel.
test-wine: windows
	$(WINDOWS) $(TEST) -count=1 -exec "'$(CURDIR)/scripts/wine.sh'" -run 'Direct3D|Panic' ./backend_wgpu/internal/native
	scripts/wine.sh bin/tandem.exe demo --dash=false --device wgpu:0 go.sum
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build -o bin/tandem-nocgo.exe ./cmd/tandem
	scripts/wine.sh bin/tandem-nocgo.exe demo --dash=false --device vk go.sum
	scripts/wine.sh bin/tandem-nocgo.exe demo --dash=false --device cpu go.sum

# Uses Tandem from outside the checkout, as a newcomer would.
adoption: dist
	scripts/check-adoption.sh dist/$(ARCHIVE).tar.gz

ARCHIVE = tandem-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)

dist:
	rm -rf dist/$(ARCHIVE)
	CGO_ENABLED=0 go run ./cmd/tandem build --js -o internal/wasm/jsmodule/prebuilt
	go build -tags release -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o dist/$(ARCHIVE)/ ./cmd/tandem
	cp -R README.md docs dist/$(ARCHIVE)/
	tar -C dist -czf dist/$(ARCHIVE).tar.gz $(ARCHIVE)
