package system

/*
#include <stddef.h>

#ifdef _WIN32
#define GL __stdcall
#else
#define GL
#endif

enum {
	TEXTURE_2D = 0x0DE1, UNPACK_ROW_LENGTH = 0x0CF2, UNSIGNED_BYTE = 0x1401, RGBA = 0x1908, NEAREST = 0x2600,
	TEXTURE_MIN_FILTER = 0x2801, COLOR_BUFFER_BIT = 0x4000, RGBA8 = 0x8058, PIXEL_UNPACK_BUFFER = 0x88EC,
	READ_FRAMEBUFFER = 0x8CA8, COLOR_ATTACHMENT0 = 0x8CE0,
};

// The functions are in the order of the names below.
typedef struct {
	void (GL *GenTextures)(int, unsigned *);
	void (GL *BindTexture)(unsigned, unsigned);
	void (GL *TexParameteri)(unsigned, unsigned, int);
	void (GL *TexImage2D)(unsigned, int, int, int, int, int, unsigned, unsigned, const void *);
	void (GL *TexSubImage2D)(unsigned, int, int, int, int, int, unsigned, unsigned, const void *);
	void (GL *PixelStorei)(unsigned, int);
	void (GL *BindBuffer)(unsigned, unsigned);
	void (GL *GenFramebuffers)(int, unsigned *);
	void (GL *BindFramebuffer)(unsigned, unsigned);
	void (GL *FramebufferTexture2D)(unsigned, unsigned, unsigned, unsigned, int);
	void (GL *BlitFramebuffer)(int, int, int, int, int, int, int, int, unsigned, unsigned);
	void (GL *Viewport)(int, int, int, int);
	unsigned (GL *GetError)(void);
	unsigned texture, framebuffer;
	int width, height;
} blitter;

static unsigned blit(blitter *gl, unsigned buffer, const void *memory, int width, int height, int pitch) {
	if (!gl->texture) {
		gl->GenTextures(1, &gl->texture);
		gl->BindTexture(TEXTURE_2D, gl->texture);
		gl->TexParameteri(TEXTURE_2D, TEXTURE_MIN_FILTER, NEAREST);
		gl->GenFramebuffers(1, &gl->framebuffer);
		gl->BindFramebuffer(READ_FRAMEBUFFER, gl->framebuffer);
	}
	if (width != gl->width || height != gl->height) {
		gl->width = width, gl->height = height;
		gl->TexImage2D(TEXTURE_2D, 0, RGBA8, width, height, 0, RGBA, UNSIGNED_BYTE, NULL);
		gl->FramebufferTexture2D(READ_FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, gl->texture, 0);
		gl->Viewport(0, 0, width, height); // which is when Mesa looks at the window's size
	}
	// OpenGL shows another context's changes only in an object that is bound anew.
	gl->BindBuffer(PIXEL_UNPACK_BUFFER, buffer);
	gl->PixelStorei(UNPACK_ROW_LENGTH, pitch);
	gl->TexSubImage2D(TEXTURE_2D, 0, 0, 0, width, height, RGBA, UNSIGNED_BYTE, memory);
	gl->BindBuffer(PIXEL_UNPACK_BUFFER, 0);
	gl->BlitFramebuffer(0, 0, width, height, 0, height, width, 0, COLOR_BUFFER_BIT, NEAREST); // A window's row 0 is its lowest.
	return gl->GetError();
}
*/
import "C"

import (
	"fmt"
	"image"
	"strings"
	"unsafe"
)

// A Blitter fills the window of one OpenGL context, which is its alone and is current during
// each call. It does without go-gl, whose one set of functions per process demands version 4.3.
type Blitter struct{ c C.blitter }

// NewBlitter looks up the context's functions.
func NewBlitter(procAddress func(name string) unsafe.Pointer) (*Blitter, error) {
	names := strings.Fields(`GenTextures BindTexture TexParameteri TexImage2D TexSubImage2D PixelStorei BindBuffer
		GenFramebuffers BindFramebuffer FramebufferTexture2D BlitFramebuffer Viewport GetError`)
	b := new(Blitter)
	functions := unsafe.Slice((*unsafe.Pointer)(unsafe.Pointer(&b.c)), len(names))
	for i, name := range names {
		if functions[i] = procAddress("gl" + name); functions[i] == nil {
			return nil, fmt.Errorf("the driver lacks gl%s, of OpenGL 3.0", name)
		}
	}
	return b, nil
}

// Blit draws RGBA pixels whose rows lie pitch pixels apart, top first. They
// come from a buffer object, or if that is 0 from memory.
func (b *Blitter) Blit(buffer uint32, memory []byte, size image.Point, pitch int) error {
	code := C.blit(&b.c, C.unsigned(buffer), unsafe.Pointer(unsafe.SliceData(memory)), C.int(size.X), C.int(size.Y), C.int(pitch))
	if code != 0 {
		return fmt.Errorf("OpenGL cannot draw a window of %d by %d pixels (error %#x)", size.X, size.Y, code)
	}
	return nil
}
