//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

// Shows a buffer in a window. It is copied into the window's texture, so no
// render pipeline is needed.

#include <stdlib.h>

#include "native.h"

typedef struct { tandem_device *d; window_desc window; tandem_surface *surface; } opening;

static void open_surface(void *arg) {
	opening *o = arg;
	tandem_surface *s = o->surface;
	s->ref = wgpuInstanceCreateSurface(o->d->instance, &(head){&o->window});
	// The library panics when it is configured with anything that is not listed here.
	surface_caps caps = {0};
	wgpuSurfaceGetCapabilities(s->ref, o->d->adapter, &caps);
	for (size_t i = 0; i < caps.format_count && !s->format; i++)
		if (caps.formats[i] == FORMAT_BGRA8 || caps.formats[i] == FORMAT_RGBA8) s->format = caps.formats[i];
	// This version reports the usage of a copy's destination as that of its source.
	if (!s->format || !(caps.usages & (USAGE_COPY_DST | USAGE_COPY_SRC))) tandem_fail(FAULT_INVALID, "the device cannot draw on this display");
	wgpuSurfaceCapabilitiesFreeMembers(caps);
}

tandem_error tandem_surface_open(tandem_device *d, u32 system, uintptr_t display, uintptr_t window, tandem_surface *s) {
	opening o = {d, {{NULL, system}, system == EXTENSION_METAL ? window : display, window}, s};
	tandem_error error = tandem_call(NULL, open_surface, &o);
	if (error.fault) free(tandem_surface_close(s->ref).message);
	return error;
}

tandem_error tandem_surface_close(handle surface) {
	return surface ? tandem_call(NULL, wgpuSurfaceRelease, surface) : (tandem_error){0};
}

typedef struct { tandem_device *d; tandem_frame *frame; } showing;

static void copy_frame(tandem_device *d, tandem_frame *f, handle texture) {
	handle encoder = wgpuDeviceCreateCommandEncoder(d->device, NULL);
	buffer_rows rows = {.stride = f->stride, .height = f->height, .buffer = tandem_get(d, f->pixels)};
	wgpuCommandEncoderCopyBufferToTexture(encoder, &rows, &(texture_corner){.texture = texture}, &(triple){f->width, f->height, 1});
	handle commands = wgpuCommandEncoderFinish(encoder, NULL);
	if (!tandem_failed()) wgpuQueueSubmit(d->queue, 1, &commands);
	wgpuCommandBufferRelease(commands);
	wgpuCommandEncoderRelease(encoder);
}

static void show_frame(void *arg) {
	tandem_device *d = ((showing *)arg)->d;
	tandem_frame *f = ((showing *)arg)->frame;
	handle surface = f->surface.ref;
	if (!tandem_get(d, f->pixels)) {
		tandem_fail(FAULT_INVALID, "the frame's buffer could not be created"); // The library would panic.
		return;
	}
	if (f->configure)
		wgpuSurfaceConfigure(surface, &(surface_config){
			.device = d->device, .format = f->surface.format, .usage = USAGE_COPY_DST | USAGE_RENDER,
			.width = f->width, .height = f->height, .present_mode = PRESENT_FIFO,
		});
	surface_texture current = {0};
	wgpuSurfaceGetCurrentTexture(surface, &current);
	f->outdated = current.status > SURFACE_TIMEOUT;
	if (!current.texture) return;
	copy_frame(d, f, current.texture);
	if (!tandem_failed()) wgpuSurfacePresent(surface);
	wgpuTextureRelease(current.texture);
}

tandem_error tandem_present(tandem_device *d, tandem_frame *frame) {
	return tandem_call(d, show_frame, &(showing){d, frame});
}
