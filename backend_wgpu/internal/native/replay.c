//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

// Replays a list of commands. binding/commands.go describes each one.

#include <stdlib.h>
#include <string.h>

#include "native.h"

enum {
	BUFFER, TEXTURE, VIEW, SAMPLER, QUERIES, LAYOUT, GROUP, RELEASE,
	WRITE, MAP, UNMAP, FENCE, SUBMIT,
	BEGIN_PASS, END_PASS, SET_PIPELINE, SET_GROUP, DISPATCH, DISPATCH_INDIRECT,
	COPY, CLEAR, COPY_TO_TEXTURE, COPY_FROM_TEXTURE, COPY_TEXTURE, RESOLVE,
};

enum { BUFFER_SLOT, SAMPLER_SLOT, TEXTURE_SLOT, STORAGE_TEXTURE_SLOT };
enum { DIM_1D = 1, DIM_3D = 6 };

typedef struct {
	tandem_device *d;
	const u32 *words, *end;
	const void *data;
	handle encoder, pass;
	tandem_ticket *ticket;
} replay;

static u64 wide(const u32 *a) { return a[0] | (u64)a[1] << 32; }

static float real(u32 bits) {
	float f;
	memcpy(&f, &bits, sizeof f);
	return f;
}

static void *zeroed(size_t count, size_t size) {
	void *memory = calloc(count + 1, size);
	if (!memory) tandem_fail(FAULT_MEMORY, "the host is out of memory");
	return memory;
}

// have checks an id before its object goes to the library, which panics on null.
static int have(replay *r, u32 id) {
	if (tandem_get(r->d, id)) return 1;
	tandem_fail(FAULT_INVALID, "a command names an object that could not be created");
	return 0;
}

static handle get(replay *r, u32 id) { return r->d->objects[id].ref; }

static void new_layout(replay *r, const u32 *a, u32 count) {
	layout_entry *entries = zeroed(count, sizeof *entries);
	if (!entries) return;
	for (u32 i = 0; i < count; i++) {
		const u32 *s = a + 1 + 6 * i;
		layout_entry *e = &entries[i];
		e->binding = s[0];
		e->visibility = STAGE_COMPUTE;
		switch (s[1]) {
		case BUFFER_SLOT: e->buffer.type = s[2], e->buffer.dynamic = s[3]; break;
		case SAMPLER_SLOT: e->sampler.type = s[2]; break;
		case TEXTURE_SLOT: e->texture.type = s[2], e->texture.dimension = s[4]; break;
		case STORAGE_TEXTURE_SLOT: e->storage.access = s[2], e->storage.dimension = s[4], e->storage.format = s[5]; break;
		}
	}
	layout_desc desc = {.count = count, .entries = entries};
	tandem_put(r->d, a[0], wgpuDeviceCreateBindGroupLayout(r->d->device, &desc), wgpuBindGroupLayoutRelease);
	free(entries);
}

static int fill_entry(replay *r, group_entry *e, const u32 *s) {
	if (!have(r, s[1])) return 0;
	tandem_object o = r->d->objects[s[1]];
	*e = (group_entry){.binding = s[0], .offset = wide(s + 2), .size = wide(s + 4)};
	if (o.release == wgpuSamplerRelease) e->sampler = o.ref;
	else if (o.release == wgpuTextureViewRelease) e->view = o.ref;
	else if (e->size) e->buffer = o.ref;
	else tandem_fail(FAULT_INVALID, "a binding is empty"); // The library would panic.
	return e->sampler || e->view || e->buffer;
}

static void new_group(replay *r, const u32 *a, u32 count) {
	group_entry *entries = zeroed(count, sizeof *entries);
	int ok = entries && have(r, a[1]);
	for (u32 i = 0; ok && i < count; i++) ok = fill_entry(r, &entries[i], a + 2 + 6 * i);
	if (ok) {
		group_desc desc = {.layout = get(r, a[1]), .count = count, .entries = entries};
		tandem_put(r->d, a[0], wgpuDeviceCreateBindGroup(r->d->device, &desc), wgpuBindGroupRelease);
	}
	free(entries);
}

static void create(replay *r, u32 op, const u32 *a, u32 n) {
	tandem_device *d = r->d;
	if (d->released && (op == BUFFER || op == TEXTURE)) tandem_sweep(d); // so that it can have their memory
	switch (op) {
	case BUFFER:
		tandem_put(d, a[0], wgpuDeviceCreateBuffer(d->device, &(buffer_desc){.usage = a[1], .size = wide(a + 2)}), wgpuBufferRelease);
		break;
	case TEXTURE: {
		u32 dimension = a[2] == DIM_1D ? 0 : a[2] == DIM_3D ? 2 : 1;
		texture_desc desc = {{0}, a[1], dimension, {a[4], a[5], a[6]}, a[3], a[7], 1};
		tandem_put(d, a[0], wgpuDeviceCreateTexture(d->device, &desc), wgpuTextureRelease);
		break;
	}
	case VIEW: {
		view_desc desc = {{0}, 0, a[2], a[3], a[4], a[5], a[6]};
		if (!desc.levels || !desc.layers) tandem_fail(FAULT_INVALID, "a view is empty"); // The library would panic.
		else if (have(r, a[1])) tandem_put(d, a[0], wgpuTextureCreateView(get(r, a[1]), &desc), wgpuTextureViewRelease);
		break;
	}
	case SAMPLER: {
		sampler_desc desc = {{0}, a[1], a[2], a[3], a[4], a[5], a[6], real(a[7]), real(a[8]), 0, 1};
		tandem_put(d, a[0], wgpuDeviceCreateSampler(d->device, &desc), wgpuSamplerRelease);
		break;
	}
	case QUERIES:
		tandem_put(d, a[0], wgpuDeviceCreateQuerySet(d->device, &(queries_desc){{0}, QUERY_TIMESTAMP, a[1]}), wgpuQuerySetRelease);
		break;
	case LAYOUT: new_layout(r, a, n / 6); break;
	case GROUP: new_group(r, a, n / 6); break;
	case RELEASE: tandem_put(d, a[0], NULL, NULL), d->released = 1; break;
	}
}

// Callbacks run on whichever thread polls, which may be an application's.
static void on_status(u32 status, void *user) {
	tandem_ticket *t = user;
	if (status) t->fault = status == MAP_DEVICE_ERROR ? FAULT_MEMORY : FAULT_INVALID;
	__atomic_fetch_sub(&t->waiting, 1, __ATOMIC_RELEASE);
}

int tandem_waiting(tandem_ticket *t) { return __atomic_load_n(&t->waiting, __ATOMIC_ACQUIRE); }

static int expect(replay *r) {
	if (!r->ticket) r->ticket = zeroed(0, sizeof *r->ticket);
	if (r->ticket) __atomic_fetch_add(&r->ticket->waiting, 1, __ATOMIC_RELAXED);
	return r->ticket != NULL;
}

static void submit(replay *r) {
	if (!r->encoder) return;
	handle commands = wgpuCommandEncoderFinish(r->encoder, NULL);
	if (!tandem_failed()) wgpuQueueSubmit(r->d->queue, 1, &commands);
	wgpuCommandBufferRelease(commands);
	wgpuCommandEncoderRelease(r->encoder);
	r->encoder = NULL;
}

static void queue(replay *r, u32 op, const u32 *a) {
	switch (op) {
	case WRITE:
		if (have(r, a[0])) wgpuQueueWriteBuffer(r->d->queue, get(r, a[0]), wide(a + 1), r->data, a[3]);
		break;
	case MAP:
		if (!have(r, a[0]) || !expect(r)) break;
		wgpuBufferMapAsync(get(r, a[0]), a[1], 0, a[2], on_status, r->ticket);
		if (!tandem_failed()) r->d->objects[a[0]].mapped = a[2] + (size_t)1;
		break;
	case UNMAP:
		if (have(r, a[0])) wgpuBufferUnmap(get(r, a[0])), r->d->objects[a[0]].mapped = 0;
		break;
	case FENCE:
		if (expect(r)) wgpuQueueOnSubmittedWorkDone(r->d->queue, on_status, r->ticket);
		break;
	case SUBMIT: submit(r); break;
	}
}

static void pass(replay *r, u32 op, const u32 *a, u32 n) {
	switch (op) {
	case BEGIN_PASS: {
		pass_times times = {tandem_get(r->d, a[0]), a[1], a[1] + 1};
		r->pass = wgpuCommandEncoderBeginComputePass(r->encoder, &(pass_desc){.times = a[0] && have(r, a[0]) ? &times : NULL});
		break;
	}
	case END_PASS:
		wgpuComputePassEncoderEnd(r->pass);
		wgpuComputePassEncoderRelease(r->pass);
		break;
	case SET_PIPELINE:
		if (have(r, a[0])) wgpuComputePassEncoderSetPipeline(r->pass, get(r, a[0]));
		break;
	case SET_GROUP:
		if (have(r, a[0])) wgpuComputePassEncoderSetBindGroup(r->pass, 0, get(r, a[0]), n - 1, a + 1);
		break;
	case DISPATCH: wgpuComputePassEncoderDispatchWorkgroups(r->pass, a[0], a[1], a[2]); break;
	case DISPATCH_INDIRECT:
		if (have(r, a[0])) wgpuComputePassEncoderDispatchWorkgroupsIndirect(r->pass, get(r, a[0]), wide(a + 1));
		break;
	}
}

static texture_corner corner(replay *r, const u32 *a) {
	return (texture_corner){NULL, get(r, a[0]), a[1], {a[2], a[3], a[4]}};
}

static void copy_texture(replay *r, u32 op, const u32 *a) {
	texture_corner texels = corner(r, a);
	triple size = {a[10], a[11], a[12]};
	if (op == COPY_TEXTURE) {
		texture_corner src = corner(r, a + 5);
		wgpuCommandEncoderCopyTextureToTexture(r->encoder, &src, &texels, &size);
		return;
	}
	buffer_rows rows = {NULL, NULL, wide(a + 6), a[8], a[9], get(r, a[5])};
	if (op == COPY_TO_TEXTURE) wgpuCommandEncoderCopyBufferToTexture(r->encoder, &rows, &texels, &size);
	else wgpuCommandEncoderCopyTextureToBuffer(r->encoder, &texels, &rows, &size);
}

static void transfer(replay *r, u32 op, const u32 *a) {
	if (!have(r, a[0])) return;
	switch (op) {
	case COPY:
		if (have(r, a[3]))
			wgpuCommandEncoderCopyBufferToBuffer(r->encoder, get(r, a[3]), wide(a + 4), get(r, a[0]), wide(a + 1), wide(a + 6));
		break;
	case CLEAR:
		if (wide(a + 3)) wgpuCommandEncoderClearBuffer(r->encoder, get(r, a[0]), wide(a + 1), wide(a + 3));
		break;
	case RESOLVE:
		if (have(r, a[1])) wgpuCommandEncoderResolveQuerySet(r->encoder, get(r, a[1]), 0, a[2], get(r, a[0]), 0);
		break;
	default:
		if (have(r, a[5])) copy_texture(r, op, a);
	}
}

// A failed command does not end the replay, so that releases still happen, but
// nothing is submitted after it.
static void run(void *arg) {
	replay *r = arg;
	for (const u32 *w = r->words; w < r->end; w += 1 + (*w >> 8)) {
		u32 op = *w & 0xff, n = *w >> 8;
		if (op >= BEGIN_PASS && !r->encoder) r->encoder = wgpuDeviceCreateCommandEncoder(r->d->device, NULL);
		if (op < WRITE) create(r, op, w + 1, n);
		else if (op < BEGIN_PASS) queue(r, op, w + 1);
		else if (op < COPY) pass(r, op, w + 1, n);
		else transfer(r, op, w + 1);
	}
}

tandem_outcome tandem_run(tandem_device *d, const u32 *words, size_t count, const uint8_t *data) {
	replay r = {d, words, words + count, data};
	tandem_error error = tandem_call(d, run, &r);
	return (tandem_outcome){r.ticket, error};
}
