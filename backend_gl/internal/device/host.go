//go:build cgo && !darwin

package device

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/tandem-gpu/tandem/compute/driver"
)

// A route is the way that bytes travel between the CPU and the device.
type route uint8

const (
	toDevice   route = iota // the device reads them from host memory
	fromDevice              // the device writes them to host memory
	pushed                  // they are copied to device memory before they are read
	routeCount
)

// A hostBuffer is a buffer that the CPU can reach. Its bytes are a persistent
// mapping, or else a Go copy that push and pull keep in step, as always on plain
// OpenGL 4.3.
type hostBuffer struct {
	id     uint32
	bytes  []byte
	mapped bool
}

func (d *Device) newHostBuffer(size int, way route) (hostBuffer, error) {
	h := hostBuffer{id: d.generate(gl.BUFFER), mapped: d.can.persistent && way != pushed}
	gl.BindBuffer(gl.COPY_WRITE_BUFFER, h.id)
	access, usage := uint32(gl.MAP_WRITE_BIT), uint32(gl.STREAM_DRAW)
	if way == fromDevice {
		access, usage = gl.MAP_READ_BIT, gl.STREAM_READ
	}
	switch {
	case h.mapped:
		access |= gl.MAP_PERSISTENT_BIT | gl.MAP_COHERENT_BIT
		gl.BufferStorage(gl.COPY_WRITE_BUFFER, size, nil, access|gl.CLIENT_STORAGE_BIT)
		if p := gl.MapBufferRange(gl.COPY_WRITE_BUFFER, 0, size, access); p != nil {
			h.bytes = unsafe.Slice((*byte)(p), size)
		}
	case way == pushed:
		d.deviceStorage(size, true)
		h.bytes = make([]byte, size)
	default:
		gl.BufferData(gl.COPY_WRITE_BUFFER, size, nil, usage)
		h.bytes = make([]byte, size)
	}
	err := d.check(fmt.Sprintf("allocating %d bytes of staging memory", size))
	if err == nil && h.bytes == nil {
		err = errors.Join(driver.ErrOutOfMemory, errors.New("the driver could not map staging memory"))
	}
	if err != nil {
		d.free(object{gl.BUFFER, h.id})
		return hostBuffer{}, err
	}
	return h, nil
}

// push shows the device the first n bytes.
func (h *hostBuffer) push(n int) {
	if !h.mapped {
		gl.BindBuffer(gl.COPY_WRITE_BUFFER, h.id)
		gl.BufferSubData(gl.COPY_WRITE_BUFFER, 0, n, unsafe.Pointer(&h.bytes[0]))
	}
}

// pull shows the CPU the first n bytes, which the device has finished writing.
func (d *Device) pull(h *hostBuffer, n int) error {
	if h.mapped {
		return nil
	}
	gl.BindBuffer(gl.COPY_READ_BUFFER, h.id)
	gl.GetBufferSubData(gl.COPY_READ_BUFFER, 0, n, unsafe.Pointer(&h.bytes[0]))
	return d.check("reading results back")
}

// A page is a hostBuffer that one batch at a time fills from its start.
type page struct {
	hostBuffer
	used int
}

// A span is part of a page.
type span struct {
	*page
	offset, size int
}

func (s span) data() []byte { return s.bytes[s.offset : s.offset+s.size] }

const (
	pageSize     = driver.MaxInline
	maxIdlePages = 8
)

// pages holds pages by their route. The device's idle ones and those of the
// batches in flight form the rings through which uniforms go out and small
// reads come back.
type pages [routeCount][]*page

// reserve finds size bytes in the last of a batch's pages, or adds a page.
func (d *Device) reserve(held *pages, way route, size int) (span, error) {
	list := held[way]
	if n := len(list); n == 0 || list[n-1].used+size > len(list[n-1].bytes) {
		p, err := d.takePage(way, size)
		if err != nil {
			return span{}, err
		}
		list = append(list, p)
		held[way] = list
	}
	p := list[len(list)-1]
	s, align := span{p, p.used, size}, d.can.bindAlign
	p.used = min(p.used+(size+align-1)/align*align, len(p.bytes))
	return s, nil
}

func (d *Device) takePage(way route, size int) (*page, error) {
	if n := len(d.idle[way]); n > 0 && size <= pageSize {
		p := d.idle[way][n-1]
		d.idle[way], p.used = d.idle[way][:n-1], 0
		return p, nil
	}
	h, err := d.newHostBuffer(max(size, pageSize), way)
	return &page{hostBuffer: h}, err
}

// returnPages takes back all that a batch held.
func (d *Device) returnPages(held *pages) {
	for way, list := range held {
		for _, p := range list {
			if len(d.idle[way]) < maxIdlePages && len(p.bytes) == pageSize {
				d.idle[way] = append(d.idle[way], p)
			} else {
				d.free(object{gl.BUFFER, p.id})
			}
		}
		clear(list)
		held[way] = list[:0]
	}
}
