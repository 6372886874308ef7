//go:build cgo && !darwin && !windows

#include <dlfcn.h>
#include <stddef.h>
#include "egl.h"

enum {
	EGL_NONE = 0x3038,
	EGL_SURFACE_TYPE = 0x3033,
	EGL_RENDERABLE_TYPE = 0x3040,
	EGL_OPENGL_BIT = 0x0008,
	EGL_OPENGL_API = 0x30A2,
	EGL_PLATFORM_DEVICE_EXT = 0x313F,
};

static struct {
	void *(*GetProcAddress)(const char *);
	int32_t (*GetError)(void);
	const char *(*QueryString)(void *, int32_t);
	unsigned (*Initialize)(void *, int32_t *, int32_t *);
	unsigned (*BindAPI)(unsigned);
	unsigned (*ChooseConfig)(void *, const int32_t *, void **, int32_t, int32_t *);
	void *(*CreateContext)(void *, void *, void *, const int32_t *);
	unsigned (*MakeCurrent)(void *, void *, void *, void *);
	unsigned (*DestroyContext)(void *, void *);
	unsigned (*ReleaseThread)(void);
	void *(*GetCurrentContext)(void);
	void *(*GetCurrentDisplay)(void);
	unsigned (*QueryDevicesEXT)(int32_t, void **, int32_t *);
	const char *(*QueryDeviceStringEXT)(void *, int32_t);
	void *(*GetPlatformDisplayEXT)(unsigned, void *, const int32_t *);
} egl;

const char *tandem_egl_load(void) {
	void *lib = dlopen("libEGL.so.1", RTLD_NOW | RTLD_LOCAL);
	if (lib == NULL) return dlerror();
#define CORE(name) if ((egl.name = dlsym(lib, "egl" #name)) == NULL) return "libEGL.so.1 lacks egl" #name
	CORE(GetProcAddress);
	CORE(GetError);
	CORE(QueryString);
	CORE(Initialize);
	CORE(BindAPI);
	CORE(ChooseConfig);
	CORE(CreateContext);
	CORE(MakeCurrent);
	CORE(DestroyContext);
	CORE(ReleaseThread);
	CORE(GetCurrentContext);
	CORE(GetCurrentDisplay);
	egl.QueryDevicesEXT = egl.GetProcAddress("eglQueryDevicesEXT");
	egl.QueryDeviceStringEXT = egl.GetProcAddress("eglQueryDeviceStringEXT");
	egl.GetPlatformDisplayEXT = egl.GetProcAddress("eglGetPlatformDisplayEXT");
	return NULL;
}

int tandem_egl_has_devices(void) {
	return egl.QueryDevicesEXT && egl.QueryDeviceStringEXT && egl.GetPlatformDisplayEXT;
}

void *tandem_egl_proc(const char *name) { return egl.GetProcAddress(name); }

int32_t tandem_egl_error(void) { return egl.GetError(); }

int32_t tandem_egl_devices(void **devices, int32_t max) {
	int32_t n = 0;
	return egl.QueryDevicesEXT(max, devices, &n) ? n : 0;
}

const char *tandem_egl_device_string(void *device, int32_t name) {
	return egl.QueryDeviceStringEXT(device, name);
}

const char *tandem_egl_string(void *display, int32_t name) { return egl.QueryString(display, name); }

// A device has one display for the whole process, which the application may be
// using too. So it is never terminated; initialising it again does nothing.
void *tandem_egl_display(void *device) {
	void *display = egl.GetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, NULL);
	return display != NULL && egl.Initialize(display, NULL, NULL) ? display : NULL;
}

void *tandem_egl_create(void *display, void *share, const int32_t *attributes) {
	const int32_t wanted[] = {EGL_SURFACE_TYPE, 0, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
	void *config = NULL; // stays EGL_NO_CONFIG_KHR on a device that has none
	int32_t n = 0;
	if (!egl.BindAPI(EGL_OPENGL_API)) return NULL;
	egl.ChooseConfig(display, wanted, &config, 1, &n);
	return egl.CreateContext(display, config, share, attributes);
}

int tandem_egl_make_current(void *display, void *context) {
	return egl.MakeCurrent(display, NULL, NULL, context);
}

void tandem_egl_destroy(void *display, void *context) {
	egl.MakeCurrent(display, NULL, NULL, NULL);
	egl.DestroyContext(display, context);
	egl.ReleaseThread();
}

void *tandem_egl_current_context(void) { return egl.GetCurrentContext(); }

void *tandem_egl_current_display(void) { return egl.GetCurrentDisplay(); }

// go-gl lacks GL_EXT_memory_object. libglvnd's entry point serves GLX contexts too.
void tandem_egl_device_uuid(unsigned index, uint8_t *uuid) {
	enum { GL_DEVICE_UUID_EXT = 0x9597 };
	void (*get)(unsigned, unsigned, uint8_t *) = egl.GetProcAddress("glGetUnsignedBytei_vEXT");
	if (get != NULL) get(GL_DEVICE_UUID_EXT, index, uuid);
}

void tandem_egl_driver_uuid(uint8_t *uuid) {
	enum { GL_DRIVER_UUID_EXT = 0x9598 };
	void (*get)(unsigned, uint8_t *) = egl.GetProcAddress("glGetUnsignedBytevEXT");
	if (get != NULL) get(GL_DRIVER_UUID_EXT, uuid);
}

unsigned tandem_egl_import_storage(unsigned target, int64_t size, int fd, uint64_t whole) {
	enum { GL_HANDLE_TYPE_OPAQUE_FD_EXT = 0x9586 };
	void (*create)(int, unsigned *) = egl.GetProcAddress("glCreateMemoryObjectsEXT");
	void (*import)(unsigned, uint64_t, unsigned, int) = egl.GetProcAddress("glImportMemoryFdEXT");
	void (*storage)(unsigned, ptrdiff_t, unsigned, uint64_t) = egl.GetProcAddress("glBufferStorageMemEXT");
	unsigned object = 0;
	create(1, &object);
	import(object, whole, GL_HANDLE_TYPE_OPAQUE_FD_EXT, fd);
	storage(target, size, object, 0);
	return object;
}

void tandem_egl_delete_memory(unsigned object) {
	void (*delete)(int, const unsigned *) = egl.GetProcAddress("glDeleteMemoryObjectsEXT");
	delete(1, &object);
}
