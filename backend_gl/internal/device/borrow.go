//go:build cgo && !darwin

package device

import (
	"slices"
	"strings"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/tandem-gpu/tandem/backend_gl/internal/glcontext"
	"github.com/tandem-gpu/tandem/backend_gl/internal/lender"
	"github.com/tandem-gpu/tandem/compute/driver"
)

// NVIDIA's OpenGL loses up to half its bandwidth once kernels touch more than about 256 MiB of its own buffers, as if their
// pages were too small for the GPU's address caches. Memory from its Vulkan loses nothing. Opening that takes
// about 0.2 s, so only a program with much data does.
const (
	mostOwn       = 192 << 20
	leastBorrowed = 8 << 20
	largePage     = 2 << 20
)

// loans says where the buffers' memory comes from.
type loans struct {
	allowed bool
	lender  *lender.Lender    // nil until it is needed
	own     int64             // the bytes of the buffers that OpenGL allocated
	backing map[uint32]backed // by buffer
}

// backed is the memory of a buffer: so many bytes of OpenGL's own, or a memory object.
type backed struct {
	own    int64
	object uint32
}

func loansFor(info *driver.Info) loans {
	return loans{
		allowed: strings.HasPrefix(info.Vendor, "NVIDIA") && slices.Contains(info.Extensions, "GL_EXT_memory_object_fd"),
		backing: map[uint32]backed{},
	}
}

// newStorage makes a buffer that has device memory, unless OpenGL reports an error.
func (d *Device) newStorage(size int64) uint32 {
	// An application may write or map a shared buffer in ways that imported memory forbids.
	if l := &d.loans; l.allowed && !d.shared && size >= leastBorrowed && l.own+size > mostOwn {
		if id := d.borrow(size); id != 0 {
			return id
		}
	}
	id := d.generate(gl.BUFFER)
	gl.BindBuffer(gl.COPY_WRITE_BUFFER, id)
	d.deviceStorage(int(size), d.shared)
	d.loans.backing[id] = backed{own: size}
	d.loans.own += size
	return id
}

// borrow returns a buffer whose memory is Vulkan's, or 0.
func (d *Device) borrow(size int64) uint32 {
	l := &d.loans
	var err error
	if l.lender == nil {
		if l.lender, err = lender.Open(glcontext.DeviceUUID(0), glcontext.DriverUUID()); err != nil {
			d.stopBorrowing(err)
			return 0
		}
	}
	whole := (size + largePage - 1) &^ (largePage - 1)
	fd, ok := l.lender.Lend(whole)
	if !ok {
		return 0 // OpenGL may still find room
	}
	id := d.generate(gl.BUFFER)
	gl.BindBuffer(gl.COPY_WRITE_BUFFER, id)
	l.backing[id] = backed{object: glcontext.ImportStorage(gl.COPY_WRITE_BUFFER, size, fd, whole)}
	if err = d.check("importing memory"); err != nil {
		// Drivers differ on whether they have closed the descriptor, so this one is given up.
		d.free(object{gl.BUFFER, id})
		d.stopBorrowing(err)
		return 0
	}
	return id
}

func (d *Device) stopBorrowing(why error) {
	d.loans.allowed = false
	d.config.Log(levelInfo, "large buffers will be slower, as they cannot have Vulkan's memory: "+why.Error())
}

// forget follows the deletion of a buffer.
func (l *loans) forget(id uint32) {
	b := l.backing[id]
	delete(l.backing, id)
	if l.own -= b.own; b.object != 0 {
		glcontext.DeleteMemory(b.object)
	}
}

func (l *loans) close() {
	if l.lender != nil {
		l.lender.Close()
	}
}
