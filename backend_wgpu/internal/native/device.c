//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

// Opens and closes devices, and keeps their tables of objects.

#include <stdlib.h>
#include <string.h>

#include "native.h"

handle tandem_instance(void) {
	instance_options options = {{NULL, EXTENSION_INSTANCE}, .backends = BACKENDS_PRIMARY};
	return wgpuCreateInstance(&(instance_desc){&options});
}

typedef struct { handle adapter; device_desc desc; handle device; } request;

static void on_device(u32 status, handle device, text message, void *user) {
	if (status) tandem_fail(FAULT_INVALID, message);
	else ((request *)user)->device = device;
}

static void request_device(void *arg) {
	request *r = arg;
	wgpuAdapterRequestDevice(r->adapter, &r->desc, on_device, r);
}

tandem_made tandem_request(handle adapter, const u32 *features, size_t count, u64 max_buffer) {
	// With no extension linked, the limit on push constants, which is garbage,
	// is neither read nor asked for.
	limit_list limits = {0};
	wgpuAdapterGetLimits(adapter, &limits);
	limits.buffer_size = max_buffer;
	request r = {adapter, {
		.feature_count = count, .features = features, .limits = &limits,
		.on_lost = tandem_on_lost, .on_error = tandem_on_error,
	}};
	tandem_error error = tandem_call(NULL, request_device, &r);
	return (tandem_made){r.device, error};
}

tandem_device *tandem_attach(handle device, handle instance, handle adapter) {
	tandem_device *d = malloc(sizeof *d);
	if (!d) return NULL;
	*d = (tandem_device){device, wgpuDeviceGetQueue(device), instance, adapter, .borrowed = !instance};
	if (d->borrowed) wgpuDeviceReference(device);
	else wgpuInstanceReference(instance), wgpuAdapterReference(adapter);
	return d;
}

static void release_all(void *arg) {
	tandem_device *d = arg;
	for (u32 id = 0; id < d->capacity; id++) tandem_put(d, id, NULL, NULL);
	// Released objects are freed by the next submission's housekeeping, and
	// pending writes keep the device alive until they are submitted.
	wgpuQueueSubmit(d->queue, 0, NULL);
}

static void release_device(void *arg) {
	tandem_device *d = arg;
	if (!d->borrowed) wgpuAdapterRelease(d->adapter), wgpuInstanceRelease(d->instance);
	wgpuDeviceRelease(d->device);
	wgpuQueueRelease(d->queue);
}

tandem_error tandem_detach(tandem_device *d) {
	free(tandem_call(d, release_all, d).message);
	tandem_error error = tandem_call(NULL, release_device, d);
	free(d->objects);
	free(d);
	return error;
}

void tandem_sweep(void *arg) {
	tandem_device *d = arg;
	d->released = 0;
	wgpuDevicePoll(d->device, 0, NULL);
}

tandem_error tandem_poll(tandem_device *d) { return tandem_call(NULL, tandem_sweep, d); }

handle tandem_get(tandem_device *d, u32 id) { return id < d->capacity ? d->objects[id].ref : NULL; }

// tandem_put stores an object, and releases the one that had its id.
void tandem_put(tandem_device *d, u32 id, handle ref, void (*release)(handle)) {
	if (id >= d->capacity) {
		if (!ref) return;
		u32 capacity = 2 * id + 64;
		tandem_object *objects = realloc(d->objects, capacity * sizeof *objects);
		if (!objects) {
			release(ref);
			return; // Commands that name it will report that it is missing.
		}
		memset(objects + d->capacity, 0, (capacity - d->capacity) * sizeof *objects);
		d->objects = objects;
		d->capacity = capacity;
	}
	tandem_object old = d->objects[id];
	d->objects[id] = (tandem_object){ref, release};
	if (old.ref) old.release(old.ref);
}

void tandem_put_pipeline(tandem_device *d, u32 id, handle pipeline) {
	tandem_put(d, id, pipeline, wgpuComputePipelineRelease);
}

void tandem_put_buffer(tandem_device *d, u32 id, handle buffer) {
	wgpuBufferReference(buffer);
	tandem_put(d, id, buffer, wgpuBufferRelease);
}

typedef struct { handle device; wgsl_desc source; pipeline_layout_desc layout; pipeline_desc desc; handle pipeline; } build;

static void build_pipeline(void *arg) {
	build *b = arg;
	// Direct3D 12's compiler is given the label as the file's name, and without one a wild pointer.
	b->desc.module = wgpuDeviceCreateShaderModule(b->device, &(module_desc){{&b->source, "kernel"}});
	if (tandem_failed()) return;
	if (b->layout.count) b->desc.layout = wgpuDeviceCreatePipelineLayout(b->device, &b->layout);
	if (tandem_failed()) return;
	b->pipeline = wgpuDeviceCreateComputePipeline(b->device, &b->desc);
}

tandem_made tandem_pipeline(tandem_device *d, text wgsl, text entry, handle layout) {
	build b = {d->device, {{NULL, EXTENSION_WGSL}, wgsl}, {.count = layout != NULL, .layouts = &layout}, {.entry = entry}};
	tandem_error error = tandem_call(d, build_pipeline, &b);
	if (b.desc.module) wgpuShaderModuleRelease(b.desc.module);
	if (b.desc.layout) wgpuPipelineLayoutRelease(b.desc.layout);
	return (tandem_made){b.pipeline, error};
}

typedef struct { handle buffer; size_t offset, size, mapped; void *memory; } range;

static void get_range(void *arg) {
	range *r = arg;
	if (r->offset + r->size < r->mapped) r->memory = wgpuBufferGetMappedRange(r->buffer, r->offset, r->size);
	else tandem_fail(FAULT_INVALID, "that range of the buffer is not mapped"); // The library would panic.
}

tandem_made tandem_mapped(tandem_device *d, u32 id, size_t offset, size_t size) {
	range r = {tandem_get(d, id), offset, size};
	if (r.buffer) r.mapped = d->objects[id].mapped;
	tandem_error error = tandem_call(NULL, get_range, &r);
	return (tandem_made){r.memory, error};
}
