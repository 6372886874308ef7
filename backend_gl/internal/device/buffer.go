//go:build cgo && !darwin

package device

import (
	"cmp"
	"fmt"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// A resource is what buffers and images have in common.
type resource struct {
	d *Device
	object
	history
}

// Release implements driver.Buffer and driver.Image.
func (r *resource) Release() { r.d.release(r.object) }

type buffer struct{ resource }

// NewBuffer implements driver.Device.
func (d *Device) NewBuffer(size int64) (driver.Buffer, error) {
	b := &buffer{resource{d: d}}
	doing := fmt.Sprintf("allocating %d bytes", size)
	err := d.do(func() error {
		b.object = object{gl.BUFFER, d.newStorage(size)}
		return d.initialize(b.object, doing, func() { zero(b.id, 0, size) })
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// deviceStorage gives device memory to the buffer bound for copies to write. Only
// if it is dynamic may glBufferSubData write it.
func (d *Device) deviceStorage(size int, dynamic bool) {
	switch {
	case !d.can.persistent:
		gl.BufferData(gl.COPY_WRITE_BUFFER, size, nil, gl.STATIC_COPY)
	case dynamic:
		gl.BufferStorage(gl.COPY_WRITE_BUFFER, size, nil, gl.DYNAMIC_STORAGE_BIT)
	default:
		gl.BufferStorage(gl.COPY_WRITE_BUFFER, size, nil, 0)
	}
}

// initialize zeroes an object whose storage was just requested, and frees it if
// either step failed. Some drivers find the memory only at its first use.
func (d *Device) initialize(o object, doing string, zero func()) error {
	err := d.check(doing)
	if err == nil {
		zero()
		err = cmp.Or(d.check(doing), d.err())
	}
	if err != nil {
		d.free(o)
	}
	return err
}

func zero(id uint32, offset, size int64) {
	gl.BindBuffer(gl.COPY_WRITE_BUFFER, id)
	gl.ClearBufferSubData(gl.COPY_WRITE_BUFFER, gl.R32UI, int(offset), int(size), gl.RED_INTEGER, gl.UNSIGNED_INT, nil)
}

func copyBytes(src, dst uint32, srcOffset, dstOffset, size int64) {
	gl.BindBuffer(gl.COPY_READ_BUFFER, src)
	gl.BindBuffer(gl.COPY_WRITE_BUFFER, dst)
	gl.CopyBufferSubData(gl.COPY_READ_BUFFER, gl.COPY_WRITE_BUFFER, int(srcOffset), int(dstOffset), int(size))
}

// forUpdate readies b for a copy, clear or write, and returns its name.
func (d *Device) forUpdate(b driver.Buffer) uint32 {
	return d.forUse(&b.(*buffer).resource, asBufferUpdate)
}

// forUse readies r for a command that is not a dispatch, and returns its name.
func (d *Device) forUse(r *resource, how use) uint32 {
	d.barriers.need(&r.history, how, false)
	d.barriers.issue()
	return r.id
}
