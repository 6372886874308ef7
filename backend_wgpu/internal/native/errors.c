//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

// Turns everything that goes wrong inside wgpu-native into a returned error.

#include <stdlib.h>
#include <string.h>

#include "native.h"

// The library reports an error by a callback on the thread of the call that
// caused it, so calls on different threads need no shared stack of scopes.
static __thread tandem_error first;

void tandem_fail_sized(u32 fault, text message, size_t length) {
	if (first.fault >= fault) return;
	free(first.message);
	first.fault = fault;
	first.message = calloc(length + 1, 1);
	if (first.message) memcpy(first.message, message, length);
}

void tandem_fail(u32 fault, text message) { tandem_fail_sized(fault, message, strlen(message)); }

int tandem_failed(void) { return first.fault != 0; }

void tandem_on_error(u32 kind, text message, void *user) {
	if (kind) tandem_fail(kind == ERROR_MEMORY ? FAULT_MEMORY : FAULT_INVALID, message);
}

void tandem_on_lost(u32 reason, text message, void *user) { tandem_fail(FAULT_LOST, message); }

tandem_error tandem_call(tandem_device *d, void (*f)(void *), void *arg) {
	// An application's device does not report to us, and by default aborts.
	handle scoped = d && d->borrowed ? d->device : NULL;
	if (scoped) {
		wgpuDevicePushErrorScope(scoped, FILTER_VALIDATION);
		wgpuDevicePushErrorScope(scoped, FILTER_MEMORY);
	}
	tandem_guard(f, arg);
	if (scoped) {
		wgpuDevicePopErrorScope(scoped, tandem_on_error, NULL);
		wgpuDevicePopErrorScope(scoped, tandem_on_error, NULL);
	}
	tandem_error error = first;
	first = (tandem_error){0};
	return error;
}
