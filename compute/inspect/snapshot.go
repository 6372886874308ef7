package inspect

import "time"

// MaxListed is the most resources, and the most kernels, in a Snapshot.
const MaxListed = 1000

// Snapshot is a device at one moment.
type Snapshot struct {
	ID         ID
	Name       string
	Backend    string
	Type       string
	Timer      bool   // whether it can measure GPU time
	Closed     bool   // this is its last snapshot
	Finished   bool   // the program will run nothing more on it
	Lost       string // why it was lost; empty if it was not
	Properties []Property
	Counters   Counters

	Resources       []Resource // the largest, if there are more than MaxListed
	Kernels         []Kernel   // the most run, likewise
	HiddenResources int        // how many are left out
	HiddenKernels   int
	Errors          []Error // the latest, oldest first; Counters has the total
}

// Property is a capability or a limit, as text.
type Property struct {
	Group, Name, Value string
}

// Counters are a device's totals since it was opened, and its present load.
// They are kept whether or not anybody watches.
type Counters struct {
	Runs            uint64
	BytesUploaded   uint64
	BytesDownloaded uint64
	BytesCopied     uint64 // within the device
	Errors          uint64
	Memory          int64 // bytes in live buffers and images
	PeakMemory      int64
	QueueDepth      int // commands queued and not yet finished
	Lost            bool
}

// Resource is a buffer or an image.
type Resource struct {
	ID     ID
	Label  string
	Type   string // the Go element type, for plain bytes that of their block, or an image's format
	Size   int64  // in bytes
	Extent [3]int // an image's width, height, and depth or layers; zero for a buffer
	Shape  []int  `json:",omitempty"` // the lengths of a buffer's array, slowest first, if it has said
	Site   Site   // where it was made

	Writer     ID     // the kernel that last wrote it, if one has
	WriterName string // kept here as that kernel may have been closed
}

// Kernel is a compiled kernel and what it has cost.
type Kernel struct {
	ID          ID
	Name        string
	Site        Site // where it was compiled
	CompileTime time.Duration
	CacheHits   uint64 // compilations that the cache in memory or on disk answered
	Warnings    int
	Runs        uint64
	Launches    []Launch // where it was run while somebody watched; the first MaxLaunches lines

	// Runs are timed only while somebody watches. Total is exact, and the
	// quantiles are within 2%.
	TimedRuns          uint64
	Total, Median, P99 time.Duration

	Armed   bool     // its next run will be captured
	Capture *Capture // the run last captured, if any
}

// MaxLaunches is the most lines that a Kernel lists.
const MaxLaunches = 16

// Launch is a line that runs a kernel.
type Launch struct {
	Site Site
	Runs uint64 // that have ended
}

// Capture is what one run of a kernel was given, and what it left.
type Capture struct {
	At        Time
	Site      Site
	Args      []Arg
	Resources []Captured
	Error     string // why it is incomplete
}

// Captured is a resource bound in a captured run. Before and After are copies
// of the bound range, to be read with [Device.Read].
type Captured struct {
	Name     string   // in the shader
	Original Resource // its Size is that of the bound range
	Before   ID
	After    ID // zero if the kernel cannot write it
}

// Error is a refused call, a failure of queued work, or a finding of a device
// that checks kernels as they run.
type Error struct {
	At      Time // of the latest occurrence
	Kind    string
	Message string
	Site    Site
	Count   uint64 // occurrences
}

// Code is a kernel's text and interface.
type Code struct {
	Source    string
	Generated string
	Language  string // of Generated; empty if the device generates no text
	GroupSize [3]int
	Bindings  []Binding
	Warnings  []string
}

// Binding is one input or output of a kernel.
type Binding struct {
	Name, Kind, Slot, Access, Type string
}
