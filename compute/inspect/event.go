package inspect

import "time"

// Time is nanoseconds on the host's monotonic clock since the program began.
type Time int64

var epoch = time.Now()

// Now returns the current Time.
func Now() Time { return Time(time.Since(epoch)) }

// Kind says what an event is.
type Kind string

// The kinds of event.
const (
	KindRun      Kind = "run"
	KindCopy     Kind = "copy"
	KindFill     Kind = "fill"
	KindUpload   Kind = "upload"
	KindDownload Kind = "download"
	KindWait     Kind = "wait"
	// KindSlice is a part of a sliced launch. The KindRun of the whole follows the last.
	KindSlice Kind = "slice"
)

// Event is one finished command, or one wait for the device.
type Event struct {
	Device ID
	Kind   Kind
	Name   string // of the kernel or resource
	Kernel ID     // of a run or a slice
	Slices int    // of a run that had several; its GPUTime is their sum
	Bytes  int64  // moved by a transfer
	Site   Site
	Args   []Arg
	Error  string

	// Start is when the program made the call. End is when the host learnt
	// that the work was done.
	Start, End Time

	// Timed says that the device's own timer measured the work. GPUTime is then
	// that measure. GPUStart is the timer's reading moved onto the host's
	// clock: distances between events are the GPU's, their common offset is an
	// estimate.
	Timed    bool
	GPUStart Time
	GPUTime  time.Duration
}

// Site is a line of the user's Go program.
type Site struct {
	Function string
	File     string
	Line     int
}

// Arg is one argument of a call.
type Arg struct {
	Name     string
	Value    string // as text; for a resource, its name and the range used
	Resource ID
}
