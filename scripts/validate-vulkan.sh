#!/bin/sh
# Runs a command under Khronos's validation layer, with its checks of synchronisation. The layer's first
# warning or error is printed, and ends the process at the call that caused it. go test takes this as -exec.
#
#   scripts/validate-vulkan.sh COMMAND [ARG]...
set -eu

VK_LAYER_SETTINGS_PATH=$(cd "$(dirname "$0")" && pwd)/vk_layer_settings.txt
export VK_LAYER_SETTINGS_PATH VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
# An old layer, such as Debian 12's, takes the settings by names that a current one warns of.
if ! grep -qs '"validate_sync"' "${VK_LAYER_PATH:-/usr/share/vulkan/explicit_layer.d}/VkLayer_khronos_validation.json"; then
	export VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT:VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT
	export VK_LAYER_DISABLES=VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT
fi
exec "$@"
