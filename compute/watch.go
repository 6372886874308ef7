package compute

import (
	"context"
	"io/fs"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/tandem-gpu/tandem/compute/internal/sources"
)

// Watched is a shader file that is compiled again when it or an include changes.
type Watched struct {
	kernel atomic.Pointer[Kernel]
	stop   context.CancelFunc
}

// watchEvery is how often a watched shader's files are read. Reading them, and not
// asking the system about changes, works on any file system and with any editor.
const watchEvery = 200 * time.Millisecond

// WatchFile compiles a file as CompileFile does, and again whenever it or an
// include changes, until ctx ends or the Watched or the device is closed. After
// each change, changed, if not nil, is called with nil or with the error that left
// the last good kernel in place.
func (d *Device) WatchFile(ctx context.Context, path string, changed func(error), options ...CompileOption) (*Watched, error) {
	return d.WatchFS(ctx, systemFiles{}, filepath.ToSlash(path), changed, options...)
}

// WatchFS is WatchFile for a file in a file system.
func (d *Device) WatchFS(ctx context.Context, files fs.FS, name string, changed func(error), options ...CompileOption) (*Watched, error) {
	if isNil(files) {
		return nil, errorf(ErrLoad, "cannot watch %s: the file system is nil", name)
	}
	w := &Watched{}
	ctx, w.stop = context.WithCancel(orBackground(ctx))
	var reads sources.Texts
	compile := func() error {
		record := &sources.Recorder{Files: files}
		k, err := d.CompileFS(ctx, record, name, options...)
		if reads = record.Texts(); err == nil {
			w.kernel.Store(k) // the old one may be in use, so it is left to the garbage collector
		}
		return err
	}
	if err := compile(); err != nil {
		w.stop()
		return nil, err
	}
	go func() {
		for d.pause(ctx, watchEvery) {
			if reads.Match(files) || !d.pause(ctx, watchEvery/4) { // lets an editor finish writing
				continue
			}
			if err := compile(); changed != nil && ctx.Err() == nil && d.Err() == nil {
				changed(err)
			}
		}
	}()
	return w, nil
}

// pause sleeps, and reports whether ctx and the device are still alive.
func (d *Device) pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
	case <-d.queue.Life().Done():
	}
	return false
}

// Kernel returns the last kernel that compiled. Ask again for each run, or after each change.
func (w *Watched) Kernel() *Kernel {
	if w == nil {
		return nil
	}
	return w.kernel.Load()
}

// Close stops the watching and closes the latest kernel.
func (w *Watched) Close() error {
	if w != nil && w.stop != nil {
		w.stop()
	}
	return w.Kernel().Close()
}
