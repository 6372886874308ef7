# Runs a module's tests on lavapipe, Mesa's software Vulkan device, so it needs no
# GPU. Copy it as it is into a project that uses Tandem.
name: GPU tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  lavapipe:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Install Mesa
        # The second line of packages is only for programs that import backend_gl.
        run: |
          sudo apt-get update
          sudo apt-get install -y libvulkan1 mesa-vulkan-drivers vulkan-tools \
            libgl1-mesa-dev libegl-dev libgl1-mesa-dri xorg-dev
      - name: Check that lavapipe starts
        # Otherwise the tests could pass on the CPU device alone.
        run: vulkaninfo --summary | grep llvmpipe
      - name: Test
        # Only Tandem itself takes the first branch: its other tests need a browser and more tools.
        run: |
          if [ "$(go list -m)" = github.com/tandem-gpu/tandem ]; then
            TANDEM_TEST_DEVICES=wgpu go test ./tests/conformance ./compute/algo/... ./examples/saxpy
          else
            go test ./...
          fi
