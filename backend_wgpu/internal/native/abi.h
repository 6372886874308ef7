// The part of wgpu-native's C interface that the binding calls, as of the
// library in cogentcore/webgpu v0.23.0. cgo cannot include a header from
// another module; abi_test.go holds these layouts to the library's own header.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint32_t u32;
typedef uint64_t u64;
typedef void *handle;
typedef const char *text;

// Every descriptor starts with a link to an extension, and most with a label.
typedef struct { const void *next; text label; } head;
typedef struct { const void *next; u32 type; } extension;

typedef struct { extension link; u32 backends, flags, compiler, gles_version; text dxil, dxc; } instance_options;
typedef struct { const void *next; } instance_desc;

typedef struct { head h; u32 usage; u64 size; u32 mapped; } buffer_desc;
typedef struct { u32 x, y, z; } triple;
typedef struct { head h; u32 usage, dimension; triple size; u32 format, levels, samples; size_t view_count; const u32 *views; } texture_desc;
typedef struct { head h; u32 format, dimension, base_level, levels, base_layer, layers, aspect; } view_desc;
typedef struct { head h; u32 u, v, w, mag, min, mip; float min_lod, max_lod; u32 compare; uint16_t anisotropy; } sampler_desc;
typedef struct { head h; u32 type, count; } queries_desc;

typedef struct {
	const void *next;
	u32 binding, visibility;
	struct { const void *next; u32 type, dynamic; u64 min_size; } buffer;
	struct { const void *next; u32 type; } sampler;
	struct { const void *next; u32 type, dimension, multisampled; } texture;
	struct { const void *next; u32 access, format, dimension; } storage;
} layout_entry;
typedef struct { head h; size_t count; const layout_entry *entries; } layout_desc;
typedef struct { const void *next; u32 binding; handle buffer; u64 offset, size; handle sampler, view; } group_entry;
typedef struct { head h; handle layout; size_t count; const group_entry *entries; } group_desc;

typedef struct { extension link; text code; } wgsl_desc;
typedef struct { head h; size_t hint_count; const void *hints; } module_desc;
typedef struct { head h; size_t count; const handle *layouts; } pipeline_layout_desc;
typedef struct { head h; handle layout; const void *next; handle module; text entry; size_t constant_count; const void *constants; } pipeline_desc;

typedef struct { handle queries; u32 start, end; } pass_times;
typedef struct { head h; const pass_times *times; } pass_desc;
typedef struct { const void *next, *layout_next; u64 offset; u32 stride, height; handle buffer; } buffer_rows;
typedef struct { const void *next; handle texture; u32 level; triple origin; u32 aspect; } texture_corner;

// Xlib and Win32 have a display and a window. Metal has only a layer, in the first place.
typedef struct { extension link; uintptr_t first, second; } window_desc;
typedef struct { void *next; u32 usages; size_t format_count; const u32 *formats; size_t mode_count; const u32 *modes; size_t alpha_count; const u32 *alphas; } surface_caps;
typedef struct { const void *next; handle device; u32 format, usage; size_t view_count; const u32 *views; u32 alpha, width, height, present_mode; } surface_config;
typedef struct { handle texture; u32 suboptimal, status; } surface_texture;

typedef void (*status_callback)(u32 status, void *user);
typedef void (*message_callback)(u32 kind, text message, void *user);
typedef void (*device_callback)(u32 status, handle device, text message, void *user);

typedef struct { void *next; u32 before[14]; u64 binding_sizes[2]; u32 between[3]; u64 buffer_size; u32 after[12]; } limit_list;
typedef struct {
	head h;
	size_t feature_count;
	const u32 *features;
	const limit_list *limits;
	head queue;
	message_callback on_lost;
	void *lost_user;
	const void *error_next;
	message_callback on_error;
	void *error_user;
} device_desc;

enum {
	EXTENSION_METAL = 1,
	EXTENSION_WIN32 = 2,
	EXTENSION_XLIB = 3,
	EXTENSION_WGSL = 6,
	EXTENSION_INSTANCE = 0x30006,
	BACKENDS_PRIMARY = 0x2d,
	STAGE_COMPUTE = 4,
	QUERY_TIMESTAMP = 1,
	FILTER_VALIDATION = 0,
	FILTER_MEMORY = 1,
	ERROR_MEMORY = 2,
	MAP_DEVICE_ERROR = 3,
	FORMAT_RGBA8 = 0x12,
	FORMAT_BGRA8 = 0x17,
	USAGE_COPY_SRC = 1,
	USAGE_COPY_DST = 2,
	USAGE_RENDER = 0x10,
	PRESENT_FIFO = 0,
	SURFACE_TIMEOUT = 1,
};

#ifndef LAYOUTS_ONLY
handle wgpuCreateInstance(const instance_desc *);
u32 wgpuAdapterGetLimits(handle, limit_list *);
void wgpuAdapterRequestDevice(handle, const device_desc *, device_callback, void *);

handle wgpuInstanceCreateSurface(handle, const head *);
void wgpuSurfaceGetCapabilities(handle, handle adapter, surface_caps *);
void wgpuSurfaceCapabilitiesFreeMembers(surface_caps);
void wgpuSurfaceConfigure(handle, const surface_config *);
void wgpuSurfaceGetCurrentTexture(handle, surface_texture *);
void wgpuSurfacePresent(handle);

handle wgpuDeviceGetQueue(handle);
u32 wgpuDevicePoll(handle, u32 wait, const void *submission);
void wgpuDevicePushErrorScope(handle, u32 filter);
void wgpuDevicePopErrorScope(handle, message_callback, void *);
handle wgpuDeviceCreateBuffer(handle, const buffer_desc *);
handle wgpuDeviceCreateTexture(handle, const texture_desc *);
handle wgpuDeviceCreateSampler(handle, const sampler_desc *);
handle wgpuDeviceCreateQuerySet(handle, const queries_desc *);
handle wgpuDeviceCreateBindGroupLayout(handle, const layout_desc *);
handle wgpuDeviceCreateBindGroup(handle, const group_desc *);
handle wgpuDeviceCreateShaderModule(handle, const module_desc *);
handle wgpuDeviceCreatePipelineLayout(handle, const pipeline_layout_desc *);
handle wgpuDeviceCreateComputePipeline(handle, const pipeline_desc *);
handle wgpuDeviceCreateCommandEncoder(handle, const head *);
handle wgpuTextureCreateView(handle, const view_desc *);

void wgpuBufferMapAsync(handle, u32 mode, size_t offset, size_t size, status_callback, void *);
void *wgpuBufferGetMappedRange(handle, size_t offset, size_t size);
void wgpuBufferUnmap(handle);

void wgpuQueueWriteBuffer(handle, handle buffer, u64 offset, const void *data, size_t size);
void wgpuQueueSubmit(handle, size_t count, const handle *commands);
void wgpuQueueOnSubmittedWorkDone(handle, status_callback, void *);

handle wgpuCommandEncoderBeginComputePass(handle, const pass_desc *);
void wgpuCommandEncoderCopyBufferToBuffer(handle, handle src, u64 src_offset, handle dst, u64 dst_offset, u64 size);
void wgpuCommandEncoderClearBuffer(handle, handle buffer, u64 offset, u64 size);
void wgpuCommandEncoderCopyBufferToTexture(handle, const buffer_rows *, const texture_corner *, const triple *);
void wgpuCommandEncoderCopyTextureToBuffer(handle, const texture_corner *, const buffer_rows *, const triple *);
void wgpuCommandEncoderCopyTextureToTexture(handle, const texture_corner *src, const texture_corner *dst, const triple *);
void wgpuCommandEncoderResolveQuerySet(handle, handle queries, u32 first, u32 count, handle dst, u64 offset);
handle wgpuCommandEncoderFinish(handle, const head *);

void wgpuComputePassEncoderSetPipeline(handle, handle pipeline);
void wgpuComputePassEncoderSetBindGroup(handle, u32 index, handle group, size_t offset_count, const u32 *offsets);
void wgpuComputePassEncoderDispatchWorkgroups(handle, u32 x, u32 y, u32 z);
void wgpuComputePassEncoderDispatchWorkgroupsIndirect(handle, handle buffer, u64 offset);
void wgpuComputePassEncoderEnd(handle);

void wgpuDeviceReference(handle), wgpuBufferReference(handle), wgpuTextureReference(handle),
	wgpuBindGroupLayoutReference(handle), wgpuInstanceReference(handle), wgpuAdapterReference(handle);
void wgpuDeviceRelease(handle), wgpuQueueRelease(handle), wgpuBufferRelease(handle), wgpuTextureRelease(handle),
	wgpuTextureViewRelease(handle), wgpuSamplerRelease(handle), wgpuQuerySetRelease(handle),
	wgpuBindGroupLayoutRelease(handle), wgpuBindGroupRelease(handle), wgpuShaderModuleRelease(handle),
	wgpuPipelineLayoutRelease(handle), wgpuComputePipelineRelease(handle), wgpuCommandEncoderRelease(handle),
	wgpuCommandBufferRelease(handle), wgpuComputePassEncoderRelease(handle), wgpuInstanceRelease(handle),
	wgpuAdapterRelease(handle), wgpuSurfaceRelease(handle);
#endif
