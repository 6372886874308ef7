#!/bin/sh
# Runs a command under Khronos's validation layer, with its checks of synchronisation. The layer's first
# warning or error is printed, and ends the process at the call that caused it. go test takes this as -exec.
#
#   scripts/validate-vulkan.sh COMMAND [ARG]...
set -eu

VK_LAYER_SETTINGS_PATH=$(cd "$(dirname "$0")" && pwd)/vk_layer_settings.txt
export VK_LAYER_SETTINGS_PATH VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
exec "$@"
