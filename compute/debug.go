package compute

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/internal/backend/callers"
	"github.com/tandem-gpu/tandem/internal/shaders/shape"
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

// debugger is what a device needs for them while it runs.
type debugger struct {
	output  driver.Buffer // what kernels print into; nil unless debugging is on
	telling atomic.Bool   // Debug's function is running
}

// startDebugging makes the buffer that kernels print into, if they may.
func (d *Device) startDebugging() error {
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
	output, err := d.transfers.Temporary(d.queue.Life(), driver.MaxInline)
	d.debugger.output = output.Memory.Buffer
	return err
}

// debugBytes returns the room for the program's lines, or 0 if it has no debug buffer.
func (p *program) debugBytes() int {
	if p.device.debugger.output == nil || !p.Prints {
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

// statusTooLarge is the status word of an indirect launch that was left out.
const statusTooLarge = 2

// judge is the queue.Judge of a variant's dispatches.
type judge struct {
	device *Device
	name   string
	log    *shaders.DebugLog // nil unless the kernel prints
}

// Judge words a dispatch's status, reports what it printed and found, and fails it if an assert did.
func (j *judge) Judge(status uint32, output []byte, err error) error {
	d, report := j.device, Report{Kernel: j.name}
	switch {
	case err != nil:
	case status == shape.StatusLoopRounds:
		err = errorf(ErrLimit, "running %s: the results are wrong, as an invocation used up the %d loop rounds that this Mesa's %s gives "+
			"all the loops of eight neighbouring invocations together; spread the work over more groups or runs, "+
			"or use Mesa 26.1 or later, which has no such limit, a GPU or the cpu device",
			j.name, d.info.Limits.LoopRounds, d.info.Name)
	case status == statusTooLarge:
		err = errorf(ErrLimit, "running %s: an indirect launch may have up to 2^30 groups, and 2^31 invocations on an axis; "+
			"check the counts in its buffer", j.name)
	}
	if d.debugger.output == nil {
		return err
	}
	var findings Findings
	checked := errors.As(err, &findings)
	if j.log != nil {
		report.Lines, report.Dropped, report.Findings = j.log.Read(output)
	}
	if report.Findings = append(findings, report.Findings...); len(report.Findings) > 0 && (checked || err == nil) {
		err = fault.Wrap(ErrRun, report.Findings)
	}
	if d.config.debug.report != nil && len(report.Lines)+len(report.Findings)+int(report.Dropped) > 0 && d.Err() == nil {
		err = cmp.Or(err, d.tell(report))
	}
	return err
}

// tell calls Debug's function, on a goroutine of its own so that however that ends,
// and even if it closes the device, the batch is retired whole.
func (d *Device) tell(report Report) error {
	d.debugger.telling.Store(true)
	defer d.debugger.telling.Store(false)
	ended := make(chan error, 1)
	go runDebugFunc(d.config.debug.report, report, ended)
	select {
	case err := <-ended:
		return err
	case <-d.queue.Life().Done():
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

// isCalling reports whether the caller is Debug's function, for which the queue waits.
func (d *debugger) isCalling() bool {
	return d.telling.Load() && callers.Include("github.com/tandem-gpu/tandem/compute.runDebugFunc")
}
