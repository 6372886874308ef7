#!/bin/sh
# Runs a command on the software devices of a current Mesa, which it first installs from
# conda-forge into bin/, with a validation layer and headers that know its extensions.
# With no command it only installs.
#
#   scripts/current-mesa.sh [COMMAND [ARG]...]
#
# MICROMAMBA names that program, if it is not on the PATH.
set -eu

version=26.2
mesa=$(cd "$(dirname "$0")/.." && pwd)/bin/mesa-$version
layers=$mesa/share/vulkan/explicit_layer.d
packages="mesa-lavapipe=$version mesa-llvmpipe=$version vulkan-validation-layers=1.4.341 libvulkan-headers=1.4.341"
if [ "$(cat "$mesa/installed" 2>/dev/null)" != "$packages" ]; then
	rm -rf "$mesa"
	# shellcheck disable=SC2086 # each word is a package
	"${MICROMAMBA:-micromamba}" create -q -y -p "$mesa" -c conda-forge $packages >&2
	echo "$packages" >"$mesa/installed"
fi
VK_DRIVER_FILES=$(echo "$mesa"/share/vulkan/icd.d/lvp_icd.*.json)
export VK_DRIVER_FILES VK_LAYER_PATH="$layers" __EGL_VENDOR_LIBRARY_FILENAMES="$mesa/share/glvnd/egl_vendor.d/50_mesa.json" LD_LIBRARY_PATH="$mesa/lib"
# In a cache that it shares with an older Mesa at work, compiling ends in SIGBUS.
export MESA_SHADER_CACHE_DIR="$mesa/cache"
export TANDEM_SPIRV_VAL="$mesa/bin/spirv-val" # which comes with Mesa
export TANDEM_VULKAN_INCLUDE="$mesa/include"
exec "$@"
