// Package texture holds the CPU device's images, and samples them as OpenGL 4.6,
// section 8.14, specifies.
package texture

import (
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Image is an image with all its levels.
type Image struct {
	Desc   driver.ImageDesc
	Format tree.FormatInfo
	// Data has the texels of all levels, one after another. Its capacity is a multiple of eight, with Spare bytes more.
	Data   []byte
	levels []Level
}

// Spare is how many bytes past an image's last texel compiled code may read.
const Spare = 16

// Level is one mip level. Its texels are packed without padding, x first.
type Level struct {
	Size   [3]int
	Data   []byte // part of the image's
	format *tree.FormatInfo
	texel  int // bytes
}

// Bytes returns the memory that an image of this shape takes.
func Bytes(desc driver.ImageDesc) int64 {
	var total int64
	for level := range desc.Levels {
		total += levelBytes(desc, level)
	}
	return total
}

func levelBytes(desc driver.ImageDesc, level int) int64 {
	format, _ := desc.Format.Info()
	size := desc.LevelSize(level)
	return int64(size[0]) * int64(size[1]) * int64(size[2]) * int64(format.Size())
}

// New returns a zeroed image.
func New(desc driver.ImageDesc) *Image {
	total := Bytes(desc)
	m := &Image{Desc: desc, Data: make([]byte, total, (total+7)&^7+Spare)}
	m.Format, _ = desc.Format.Info()
	rest := m.Data
	for level := range desc.Levels {
		n := levelBytes(desc, level)
		m.levels = append(m.levels, Level{desc.LevelSize(level), rest[:n], &m.Format, m.Format.Size()})
		rest = rest[n:]
	}
	return m
}

// Level returns a mip level, or nil if the image has none of that number.
func (m *Image) Level(n int) *Level {
	if m == nil || n < 0 || n >= len(m.levels) {
		return nil
	}
	return &m.levels[n]
}

// Index returns the number of a texel, or -1 if it is outside the level or the
// level is nil.
func (l *Level) Index(at [3]int) int {
	if l == nil || uint(at[0]) >= uint(l.Size[0]) || uint(at[1]) >= uint(l.Size[1]) || uint(at[2]) >= uint(l.Size[2]) {
		return -1
	}
	return (at[2]*l.Size[1]+at[1])*l.Size[0] + at[0]
}

// From returns the level's data from a texel on, or nil if it is outside.
func (l *Level) From(at [3]int) []byte {
	if i := l.Index(at); i >= 0 {
		return l.Data[i*l.texel:]
	}
	return nil
}

// Load returns a texel; outside the level, zero.
//
//go:norace
func (l *Level) Load(at [3]int) texel.Value {
	data := l.From(at)
	if data == nil {
		return texel.Value{}
	}
	var own [16]byte // other workgroups may be storing to data
	for i := range l.texel {
		own[i] = data[i]
	}
	return texel.Decode(l.format, own[:])
}

// Store sets a texel; outside the level, it does nothing.
//
//go:norace
func (l *Level) Store(at [3]int, v texel.Value) {
	data := l.From(at)
	if data == nil {
		return
	}
	var own [16]byte
	texel.Encode(l.format, own[:], v)
	for i := range l.texel {
		data[i] = own[i]
	}
}
