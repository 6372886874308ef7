#!/bin/sh
# Runs a command on the software devices of a current Mesa, which it first installs from
# conda-forge into bin/, with a validation layer that knows its extensions. With no command it only installs.
#
#   scripts/current-mesa.sh [COMMAND [ARG]...]
#
# MICROMAMBA names that program, if it is not on the PATH.
set -eu

version=26.2
mesa=$(cd "$(dirname "$0")/.." && pwd)/bin/mesa-$version
layers=$mesa/share/vulkan/explicit_layer.d
if [ ! -e "$mesa/installed" ] || [ ! -e "$layers/VkLayer_khronos_validation.json" ]; then
	rm -rf "$mesa"
	"${MICROMAMBA:-micromamba}" create -q -y -p "$mesa" -c conda-forge "mesa-lavapipe=$version" "mesa-llvmpipe=$version" vulkan-validation-layers=1.4.341 >&2
	touch "$mesa/installed"
fi
VK_DRIVER_FILES=$(echo "$mesa"/share/vulkan/icd.d/lvp_icd.*.json)
export VK_DRIVER_FILES VK_LAYER_PATH="$layers" __EGL_VENDOR_LIBRARY_FILENAMES="$mesa/share/glvnd/egl_vendor.d/50_mesa.json" LD_LIBRARY_PATH="$mesa/lib"
# In a cache that it shares with an older Mesa at work, compiling ends in SIGBUS.
export MESA_SHADER_CACHE_DIR="$mesa/cache"
export TANDEM_SPIRV_VAL="$mesa/bin/spirv-val" # which comes with Mesa
exec "$@"
