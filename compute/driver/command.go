package driver

import (
	"time"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Op is what a Command does.
type Op uint8

// The operations, with the fields of Command that each uses.
const (
	OpDispatch      Op = iota // Kernel, Bindings, and Groups or, if Src is set, the three counts at Src and SrcOffset
	OpWrite                   // Data to Dst at DstOffset
	OpRead                    // Size bytes of Src at SrcOffset, kept for Fence.Data
	OpCopy                    // Size bytes from Src at SrcOffset to another buffer, Dst, at DstOffset
	OpClear                   // zeros in Size bytes of Dst at DstOffset
	OpBufferToImage           // Src at SrcOffset to Texels.Dst
	OpImageToBuffer           // Texels.Src to Dst at DstOffset
	OpCopyImage               // Texels.Src to Texels.Dst: one format, and different images or levels
)

// MaxInline is the most bytes in one OpWrite or OpRead.
const MaxInline = 1 << 20

// BindAlign divides the offset of every bound range, and the offset and row pitch
// of every copy between an image and a buffer.
const BindAlign = 256

// Command is one step of a batch. No state survives from one to the next.
type Command struct {
	Op    Op
	Timed bool // fill in Start and End, if the device has Timers
	// Result marks a dispatch and the OpRead after it. The dispatch writes every byte that is then read and reads none,
	// and nothing else will look at them. Either may be in a batch without the other. See ResultOf.
	Result bool

	Kernel   Kernel
	Bindings []Binding // parallel to the program's Resources; zero for one that is not Used
	Groups   [3]uint32 // within MaxGroups; only indirect counts may be zero
	Again    Again     // on a Repeater
	Launch   *Launch   // on a device that Interprets

	Src, Dst             Buffer
	SrcOffset, DstOffset int64
	Size                 int64
	Data                 []byte
	Texels               *Texels

	// The results, which the backend fills in.
	Err        error
	Start, End time.Duration // on the device's own clock
}

// ResultOf returns the binding of the dispatch commands[i] that the next command reads as a Result, or -1. A backend
// may bind memory that the host can read in its place, and leave out the copy.
func ResultOf(commands []Command, i int) int {
	if i+1 == len(commands) || !commands[i].Result || !commands[i+1].Result || commands[i].Op != OpDispatch || commands[i].Again.Count > 0 {
		return -1
	}
	read, found := &commands[i+1], -1
	for n := range commands[i].Bindings {
		if b := &commands[i].Bindings[n]; b.Buffer == read.Src {
			if found >= 0 || b.Offset != read.SrcOffset || b.Size < read.Size || b.Size > MaxInline {
				return -1
			}
			found = n
		}
	}
	return found
}

// Again is further runs of a dispatch that is neither indirect nor timed.
type Again struct {
	Count int
	// Values, unless empty, holds each further run's Data for the binding at Block.
	Values []byte
	Block  int
}

// Launch is what a device that Interprets needs beside a dispatch's Groups. On other
// devices the same is compiled into the program. For an indirect dispatch only
// Cancel is set, and all the groups run whole.
type Launch struct {
	Base  [3]uint32 // gl_WorkGroupID of the first group
	Total [3]uint32 // gl_NumWorkGroups
	// Last is the highest gl_GlobalInvocationID that runs, on each axis.
	Last [3]uint32
	// Cancel, if not nil, is closed when the dispatch should stop. It then fails
	// with context.Canceled.
	Cancel <-chan struct{}
}

// Binding is what one resource is bound to.
type Binding struct {
	// A block has a range of a buffer. Size is at least the resource's MinBinding,
	// except on a device that Interprets, where it is exact and may be zero.
	Buffer       Buffer
	Offset, Size int64
	// A uniform block may have its bytes here instead, MinBinding of them.
	Data []byte

	// A storage image has one Level, with all its layers; a texture has all levels.
	// The image's Dim and Arrayed are the resource's, except that a rectangle is a
	// 2-D image and a texel buffer a 1-D one.
	Image   Image
	Level   int
	Sampler Sampler // of a Combined or Sampler resource
}

// ImageDesc is the shape of an image. Row 0 is first in memory, and is at
// coordinate 0, on every backend.
type ImageDesc struct {
	Dim     tree.Dim // Dim1D, Dim2D, Dim3D or DimCube
	Arrayed bool
	Format  tree.Format
	// Size is width, height and depth, each at least 1. The depth of an array,
	// a 1-D one too, is its layers, and of a cube six faces for each layer.
	Size   [3]int
	Levels int
}

// LevelSize returns the Size of a mip level.
func (d ImageDesc) LevelSize(level int) [3]int {
	size := [3]int{max(d.Size[0]>>level, 1), max(d.Size[1]>>level, 1), d.Size[2]}
	if d.Dim == tree.Dim3D {
		size[2] = max(size[2]>>level, 1)
	}
	return size
}

// Texels is the box that a copy to or from an image moves.
type Texels struct {
	Src, Dst ImagePoint
	Size     [3]int
	// RowPitch is the bytes between rows in the buffer; the slices of a box follow
	// one another at Size[1] rows. The buffer has room for the last row's padding.
	RowPitch int
}

// ImagePoint is a texel of a mip level.
type ImagePoint struct {
	Image  Image
	Level  int
	Origin [3]int
}

// Filter is how a sampler combines texels.
type Filter uint8

// The filters.
const (
	Nearest Filter = iota
	Linear
)

// Wrap is what a sampler does with a coordinate outside the image.
type Wrap uint8

// The ways to wrap.
const (
	ClampToEdge Wrap = iota
	Repeat
	MirroredRepeat
	ClampToBorder // only on a device with BorderColor
)

// Sampler says how a texture is read. The zero value takes the nearest texel of
// the nearest level, and clamps to the edge.
type Sampler struct {
	Filter    Filter  // within a level; Nearest for an integer format
	MipFilter Filter  // between levels; likewise
	Wrap      [3]Wrap // on each axis
	Border    [4]float32
}
