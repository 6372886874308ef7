//go:build cgo && !darwin

package device

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/tandem-gpu/tandem/backend_gl/internal/glcontext"
	"github.com/tandem-gpu/tandem/backend_gl/internal/thread"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/staging"
)

// Device is an open OpenGL device: a context, and the thread that owns it.
type Device struct {
	thread             *thread.Thread
	config             driver.Config
	info               driver.Info
	can                abilities
	shared             bool
	uploads, downloads *staging.Pool[*stagingBuffer]
	// failure is set for good when the device is lost or closing.
	failure atomic.Pointer[error]

	mu    sync.Mutex // guards spare
	spare []*batch

	// The rest belongs to the thread.
	context  *glcontext.Context
	owned    map[object]struct{}
	pending  []*ticket // oldest first
	barriers barriers
	bound    bindings
	samplers map[samplerKey]uint32
	queries  []uint32 // timer queries that are free
	scratch  int32    // for answers on the hot path: a local passed to C is allocated
	idle     pages
	loans    loans
}

// abilities are the parts of OpenGL beyond 4.3 that the device uses if it can.
type abilities struct {
	persistent   bool // ARB_buffer_storage
	clearTexture bool // ARB_clear_texture
	readSubImage bool // ARB_get_texture_sub_image
	binaries     bool
	robust       bool // an access past a bound range touches no other buffer
	resetStatus  func() uint32
	bindAlign    int
}

func abilitiesOf(info *driver.Info) abilities {
	has := func(minor int, extension string) bool {
		return info.API.Major > 4 || info.API.Minor >= minor || slices.Contains(info.Extensions, extension)
	}
	can := abilities{
		persistent:   has(4, "GL_ARB_buffer_storage"),
		clearTexture: has(4, "GL_ARB_clear_texture"),
		readSubImage: has(5, "GL_ARB_get_texture_sub_image"),
		binaries:     integer(gl.NUM_PROGRAM_BINARY_FORMATS) > 0,
		robust:       integer(gl.CONTEXT_FLAGS)&gl.CONTEXT_FLAG_ROBUST_ACCESS_BIT_ARB != 0,
		resetStatus:  func() uint32 { return gl.NO_ERROR },
		bindAlign:    max(integer(gl.UNIFORM_BUFFER_OFFSET_ALIGNMENT), integer(gl.SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT), 16),
	}
	switch {
	case has(5, "GL_KHR_robustness"):
		can.resetStatus = gl.GetGraphicsResetStatus
	case slices.Contains(info.Extensions, "GL_ARB_robustness"):
		can.resetStatus = gl.GetGraphicsResetStatusARB
	}
	return can
}

// open runs on the caller's goroutine.
func open(source glcontext.Source, config driver.Config) (*Device, error) {
	d := &Device{config: config, owned: map[object]struct{}{}, samplers: map[samplerKey]uint32{}}
	d.uploads, d.downloads = d.newStagingPool(toDevice), d.newStagingPool(fromDevice)
	if d.thread = thread.Start(d.poll); config.Plain {
		source = source.Plain()
	}
	if err := d.do(func() error { return d.start(source) }); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	d.info = withMonitors(d.info, source)
	return d, nil
}

func (d *Device) start(source glcontext.Source) (err error) {
	if d.context, err = source.Open(); err != nil {
		return err
	}
	if d.info, err = describe(source, d.context); err != nil {
		return err
	}
	d.can, d.loans = abilitiesOf(&d.info), loansFor(&d.info)
	// WebGPU filters across the edges of a cube's faces, and has no choice.
	gl.Enable(gl.TEXTURE_CUBE_MAP_SEAMLESS)
	gl.PixelStorei(gl.PACK_ALIGNMENT, 1)
	gl.PixelStorei(gl.UNPACK_ALIGNMENT, 1)
	enableMessages()
	return d.check("opening the device")
}

// Info implements driver.Device.
func (d *Device) Info() driver.Info { return d.info }

// do runs f on the thread and waits for it, unless the device has failed.
func (d *Device) do(f func() error) (err error) {
	if err := d.err(); err != nil {
		return err
	}
	if !d.thread.Do(func() { err = f() }) {
		return errClosed
	}
	return err
}

// await is like do, but gives up waiting when ctx is done; f still runs then.
func (d *Device) await(ctx context.Context, f func() error) error {
	if err := d.err(); err != nil {
		return err
	}
	var t ticket
	if !d.thread.Go(func() { t.end(f()) }) {
		return errClosed
	}
	return t.Wait(ctx)
}

// WithContext runs f on the device's thread with its context current, after
// the work submitted so far has been issued, and returns any OpenGL error.
func (d *Device) WithContext(f func()) error {
	return d.do(func() error {
		f()
		d.bound.forget()
		return d.check("calling OpenGL")
	})
}

var errClosed = errors.New("the device is closed")

// closePatience is how long Close waits for the driver to return from a call.
const closePatience = time.Second

// Close implements driver.Device. A compile, and a software driver's dispatch, can
// hold the thread for minutes; the device is then freed after Close has returned.
// Not so one that shares objects, whose application may end its own context next.
func (d *Device) Close() error {
	d.failure.CompareAndSwap(nil, &errClosed) // batches still queued are skipped
	d.uploads.Close()
	d.downloads.Close()
	begun := make(chan struct{})
	queued := d.thread.Go(func() {
		if close(begun); d.context == nil {
			return
		}
		d.failPending()
		// Objects would outlive a context that shares them with an application.
		for o := range d.owned {
			d.free(o)
		}
		gl.UseProgram(0)
		d.context.Destroy()
		d.context = nil
		d.loans.close()
	})
	if queued && !d.shared {
		select {
		case <-begun:
		case <-time.After(closePatience):
			go d.thread.Stop()
			return nil
		}
	}
	d.thread.Stop()
	return nil
}

// An object is something that the device made and has to delete.
type object struct {
	kind uint32 // gl.BUFFER, gl.TEXTURE, gl.SAMPLER, gl.QUERY or gl.PROGRAM
	id   uint32
}

// generate makes an object of any kind but a program.
func (d *Device) generate(kind uint32) uint32 {
	var id uint32
	switch kind {
	case gl.BUFFER:
		gl.GenBuffers(1, &id)
	case gl.TEXTURE:
		gl.GenTextures(1, &id)
	case gl.SAMPLER:
		gl.GenSamplers(1, &id)
	case gl.QUERY:
		gl.GenQueries(1, &id)
	}
	d.owned[object{kind, id}] = struct{}{}
	return id
}

// free deletes o if the device owns it, as it does not an application's object.
func (d *Device) free(o object) {
	if _, ok := d.owned[o]; !ok {
		return
	}
	delete(d.owned, o)
	d.bound.forget() // the name may be given out again
	switch o.kind {
	case gl.BUFFER:
		gl.DeleteBuffers(1, &o.id)
		d.loans.forget(o.id)
	case gl.TEXTURE:
		gl.DeleteTextures(1, &o.id)
	case gl.SAMPLER:
		gl.DeleteSamplers(1, &o.id)
	case gl.QUERY:
		gl.DeleteQueries(1, &o.id)
	case gl.PROGRAM:
		gl.DeleteProgram(o.id)
	}
}

// release is free for other goroutines. It does not wait.
func (d *Device) release(o object) { d.thread.Go(func() { d.free(o) }) }
