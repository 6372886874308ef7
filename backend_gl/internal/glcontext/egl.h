// The part of EGL that Tandem uses. libEGL is loaded at run time, so that a
// machine without it can still use GLFW or another backend.
#include <stdint.h>

// Returns NULL on success, else the loader's reason.
const char *tandem_egl_load(void);
int tandem_egl_has_devices(void);

void *tandem_egl_proc(const char *name);
int32_t tandem_egl_error(void);
int32_t tandem_egl_devices(void **devices, int32_t max);
const char *tandem_egl_device_string(void *device, int32_t name);
const char *tandem_egl_string(void *display, int32_t name);
void *tandem_egl_display(void *device);
void *tandem_egl_create(void *display, void *share, const int32_t *attributes);
int tandem_egl_make_current(void *display, void *context);
void tandem_egl_destroy(void *display, void *context);
void *tandem_egl_current_context(void);
void *tandem_egl_current_display(void);
void tandem_egl_device_uuid(unsigned index, uint8_t *uuid);
void tandem_egl_driver_uuid(uint8_t *uuid);
unsigned tandem_egl_import_storage(unsigned target, int64_t size, int fd, uint64_t whole);
void tandem_egl_delete_memory(unsigned object);
