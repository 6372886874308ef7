package compute

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/callers"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/diag"
)

type (
	// Finding is a bug in a shader that showed while it ran: one that the CPU device
	// saw in checked mode, or a failed assert on any device.
	Finding = diag.Finding
	// Findings is the cause of the ErrRun that such a launch fails with. Both types
	// work with errors.As.
	Findings = diag.Findings
	// Line is what one call of debugPrintfEXT printed.
	Line = diag.Line
)

// Report is what one dispatch printed, and the bugs found in it.
type Report struct {
	Kernel string
	// Lines are in order of gl_GlobalInvocationID, and each invocation's in the
	// order that it printed them.
	Lines []Line
	// Dropped counts the lines for which there was no room; see DebugBytes.
	Dropped  int64
	Findings Findings
}

// Output returns the lines, each ending in a newline, and a note of any that were dropped.
func (r Report) Output() string {
	var text []byte
	for _, line := range r.Lines {
		text = fmt.Appendln(text, line)
	}
	if r.Dropped > 0 {
		text = fmt.Appendf(text, "%s: %d more lines did not fit; print from fewer invocations\n", r.Kernel, r.Dropped)
	}
	return string(text)
}

const (
	defaultDebugBytes = 256 << 10
	maxDebugBytes     = driver.MaxInline / 2 // the rest is for asserts
)

// Debug turns on debugPrintfEXT and assert, which are otherwise compiled away. After
// each dispatch that has anything to report, and before a wait for it returns, f is
// called. The calls come one at a time. The queue waits for f, so f must not use the
// device. If f panics, the dispatch fails. With a nil f, asserts are on and lines are
// discarded, as on a checked CPU device.
//
// Without this option, TANDEM_DEBUG=1 prints the lines to standard error.
func Debug(f func(Report)) OpenOption {
	return func(c *openConfig) { c.debug.on, c.debug.report = true, f }
}

// DebugBytes sets the room for the lines of one dispatch: 256 KiB unless it is given,
// and at most 512 KiB. A line takes 16 bytes, and 4 for each 32-bit number in it.
func DebugBytes(n int) OpenOption {
	return func(c *openConfig) { c.debug.bytes = min(max(n, 4), maxDebugBytes) }
}

// debugConfig is a device's settings for debugPrintfEXT and assert.
type debugConfig struct {
	on     bool
	bytes  int
	report func(Report)
}

// startDebugging makes the buffer that kernels print into, if they may.
func (d *Device) startDebugging() (err error) {
	c := &d.config.debug
	if !c.on && os.Getenv("TANDEM_DEBUG") == "1" {
		c.on, c.report = true, func(r Report) { fmt.Fprint(os.Stderr, r.Output()) }
	}
	switch {
	case !c.on && d.config.mode == "":
		return nil
	case c.report == nil:
		c.bytes = 4
	case c.bytes == 0:
		c.bytes = defaultDebugBytes
	}
	d.debug, err = d.newScratch(driver.MaxInline)
	return err
}

// debugBytes returns the room for the program's lines, or 0 if it has no debug buffer.
func (p *program) debugBytes() int {
	if p.device.debug == nil || !p.Prints {
		return 0
	}
	return p.device.config.debug.bytes
}

// debugSize returns the bytes of the debug buffer that a dispatch uses.
func (v *variant) debugSize() int {
	if v.Debug == nil {
		return 0
	}
	return v.Debug.Size()
}

// collect queues the reading of the debug buffer after a dispatch, and its clearing
// for the next. The caller holds mu.
func (d *Device) collect(b *batch, s *step, log *shaders.DebugLog) {
	size := int64(log.Size())
	s.log, b.bytes = log, b.bytes+log.Size()
	b.commands = append(b.commands,
		driver.Command{Op: driver.OpRead, Src: d.debug.buffer, Size: size},
		driver.Command{Op: driver.OpClear, Dst: d.debug.buffer, Size: size})
}

// debrief reports what a dispatch printed and found, and fails it if an assert did.
func (d *Device) debrief(b *batch, s *step) {
	if d.debug == nil || s.command == noCommand || b.err != nil {
		return
	}
	report := Report{Kernel: s.what}
	checked := errors.As(s.err, &report.Findings)
	if s.log != nil {
		data := make([]byte, s.log.Size())
		if err := b.fetch(s.command+1, data); err != nil {
			s.err = d.driverError(ErrRun, "reading what "+s.what+" printed", err)
			return
		}
		var asserts Findings
		report.Lines, report.Dropped, asserts = s.log.Read(data)
		report.Findings = append(report.Findings, asserts...)
	}
	if len(report.Findings) > 0 && (checked || s.err == nil) {
		s.err = &Error{ErrRun, report.Findings}
	}
	if d.config.debug.report != nil && len(report.Lines)+len(report.Findings)+int(report.Dropped) > 0 && d.Err() == nil {
		s.err = cmp.Or(s.err, d.tell(report))
	}
}

// tell calls Debug's function, on a goroutine of its own so that however that ends,
// and even if it closes the device, the batch is retired whole.
func (d *Device) tell(report Report) error {
	d.telling.Store(true)
	defer d.telling.Store(false)
	ended := make(chan error, 1)
	go runDebugFunc(d.config.debug.report, report, ended)
	select {
	case err := <-ended:
		return err
	case <-d.life.Done():
		return nil
	}
}

func runDebugFunc(f func(Report), report Report, ended chan<- error) {
	defer func() {
		if bug := recover(); bug != nil {
			ended <- errorf(ErrRun, "the function given to Debug panicked on the report of %s: %v", report.Kernel, bug)
		}
		close(ended)
	}()
	f(report)
}

// inDebugFunc reports whether the caller is Debug's function, for which the queue waits.
func (d *Device) inDebugFunc() bool {
	return d.telling.Load() && callers.Include("github.com/tandem-gpu/tandem/compute.runDebugFunc")
}
