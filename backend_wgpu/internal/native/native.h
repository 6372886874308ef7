// What the binding's C files offer to Go and to each other. Go serialises the
// calls on one device, except tandem_pipeline.
#pragma once

#include "abi.h"

// The numbers of binding.Fault, and a Rust panic that was caught.
enum { FAULT_INVALID = 1, FAULT_MEMORY, FAULT_LOST, FAULT_PANIC };

// The first failure of a call. The caller frees the message.
typedef struct { u32 fault; char *message; } tandem_error;

// A ticket counts the callbacks that a list still waits for. The library
// keeps its address, so it lives in C memory.
typedef struct { int waiting; u32 fault; } tandem_ticket;

// mapped is zero, or for a buffer one more than the bytes that it was last asked to map.
typedef struct { handle ref; void (*release)(handle); size_t mapped; } tandem_object;

typedef struct {
	handle device, queue;
	handle instance, adapter; // that made it; null if it is borrowed
	int borrowed; // the device is an application's, with its own error handler
	tandem_object *objects; // by binding.ID
	u32 capacity;
	int released; // an object has been released since the last poll
} tandem_device;

typedef struct { handle ref; tandem_error error; } tandem_made;
typedef struct { tandem_ticket *ticket; tandem_error error; } tandem_outcome;

handle tandem_instance(void);
tandem_made tandem_request(handle adapter, const u32 *features, size_t count, u64 max_buffer);
tandem_device *tandem_attach(handle device, handle instance, handle adapter);
tandem_error tandem_detach(tandem_device *d);
tandem_error tandem_poll(tandem_device *d);
tandem_outcome tandem_run(tandem_device *d, const u32 *words, size_t count, const uint8_t *data);
tandem_made tandem_pipeline(tandem_device *d, text wgsl, text entry, handle layout);
tandem_made tandem_mapped(tandem_device *d, u32 id, size_t offset, size_t size);
void tandem_sweep(void *d); // polls, within a call
handle tandem_get(tandem_device *d, u32 id);
void tandem_put(tandem_device *d, u32 id, handle ref, void (*release)(handle));
void tandem_put_pipeline(tandem_device *d, u32 id, handle pipeline);
void tandem_put_buffer(tandem_device *d, u32 id, handle buffer);
int tandem_waiting(tandem_ticket *t);

typedef struct { handle ref; u32 format; } tandem_surface;
// pixels is a buffer's id. outdated says afterwards that the surface must be configured again.
typedef struct { tandem_surface surface; u32 pixels, width, height, stride; int configure, outdated; } tandem_frame;

tandem_error tandem_surface_open(tandem_device *d, u32 system, uintptr_t display, uintptr_t window, tandem_surface *s);
tandem_error tandem_surface_close(handle surface);
tandem_error tandem_present(tandem_device *d, tandem_frame *frame);

// tandem_call runs f, and returns the first error that the library reported
// meanwhile on this thread. d may be null.
tandem_error tandem_call(tandem_device *d, void (*f)(void *), void *arg);
// tandem_failed tells whether the current call has an error already.
int tandem_failed(void);
void tandem_fail(u32 fault, text message);
void tandem_fail_sized(u32 fault, text message, size_t length);
// tandem_guard runs f, and fails the current call if the library panics.
void tandem_guard(void (*f)(void *), void *arg);
void tandem_on_error(u32 kind, text message, void *user);
void tandem_on_lost(u32 reason, text message, void *user);
