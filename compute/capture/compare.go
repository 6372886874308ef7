package capture

import (
	"bytes"
	"fmt"
	"math"
	"strings"

	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Tolerance is the share by which two devices' floats may differ, unless one chooses another.
const Tolerance = 1e-4

// Difference counts the values of one argument on which a replay and the captured device disagree.
type Difference struct {
	Name string // as the shader knows it
	// Count is of those that differ by more than the tolerance, and Rounded of the rest.
	Count, Rounded int64
	// Element is the first that Count counts, with its two values.
	Element, Captured, Replayed string
}

// Compare compares the values in a replay's bytes of a resource with the captured
// results, if there are any. Padding is left out, since a shader may overwrite it.
func (l *Launch) Compare(resource int, replayed []byte, tolerance float64) Difference {
	const stretch = 256
	c := l.comparison(resource, replayed, tolerance)
	for at := 0; at < len(c.captured); {
		if end := min(at+stretch, len(c.captured)); at%stretch == 0 && bytes.Equal(c.captured[at:end], replayed[at:end]) {
			at = end
		} else if c.captured[at] == replayed[at] {
			at++
		} else {
			at = c.add(at)
		}
	}
	return c.Difference
}

// CompareAt is Compare for the values at some offsets only.
func (l *Launch) CompareAt(resource int, replayed []byte, tolerance float64, offsets []int) Difference {
	c := l.comparison(resource, replayed, tolerance)
	for _, at := range offsets {
		if at < len(c.captured) {
			c.add(at)
		}
	}
	return c.Difference
}

// Element names the scalar or texel that a byte of a resource is in, such as "p[3].mass" or "picture(4, 2)".
func (l *Launch) Element(resource, offset int) string {
	return l.comparison(resource, nil, 0).name(offset)
}

func (c *comparison) name(at int) string {
	if c.block != nil {
		var path strings.Builder
		locate(c.block, at, &path)
		return strings.TrimPrefix(c.instance+path.String(), ".")
	}
	n, size := at/c.format.Size(), c.argument.Size
	place := fmt.Sprint(n%size[0], ", ", n/size[0]%size[1])
	if size[2] > 1 {
		place += fmt.Sprint(", ", n/size[0]/size[1])
	}
	return c.Name + "(" + place + ")"
}

type comparison struct {
	Difference
	argument           *Argument
	block              *layout.Type // nil for an image
	instance           string
	format             tree.FormatInfo
	captured, replayed []byte
	tolerance          float64
}

func (l *Launch) comparison(resource int, replayed []byte, tolerance float64) *comparison {
	r, a := &l.Program.Resources[resource], l.Bound[resource]
	c := &comparison{argument: a, block: r.Layout, instance: r.Instance, replayed: replayed, tolerance: tolerance}
	if c.Name = params.ShortName(r); a != nil {
		c.captured = a.After[:min(len(a.After), len(replayed))]
		c.format, _ = a.Format.Info()
	}
	return c
}

// add compares the scalar or texel that a byte is in, and returns the offset after it.
func (c *comparison) add(at int) (next int) {
	if c.block == nil {
		return c.addTexel(at / c.format.Size())
	}
	kind, start := locate(c.block, at, nil)
	if kind == tree.NoKind || start+kind.Size() > len(c.captured) {
		return at + 1
	}
	c.count(kind, eval.Load(c.captured[start:], kind.Size()), eval.Load(c.replayed[start:], kind.Size()), c.tolerance, func() string { return c.name(at) })
	return start + kind.Size()
}

func (c *comparison) addTexel(n int) (next int) {
	f := &c.format
	a, b := texel.Decode(f, c.captured[n*f.Size():]), texel.Decode(f, c.replayed[n*f.Size():])
	for i := range f.Channels {
		tolerance := c.tolerance
		if tolerance > 0 { // levels that were rounded from floats may be one apart
			tolerance = max(tolerance, levelStep(f.Encoding, f.Bits[i]))
		}
		c.count(f.Kind(), uint64(a[i]), uint64(b[i]), tolerance, func() string { return c.name(n*f.Size()) + "." + "rgba"[i:i+1] })
	}
	return (n + 1) * f.Size()
}

// levelStep returns a little more than the distance between a channel's values near 1.
func levelStep(e tree.Encoding, bits int) float64 {
	switch e {
	case tree.EncodingUnorm:
		return 1.5 / float64(int64(1)<<bits-1)
	case tree.EncodingSnorm:
		return 1.5 / float64(int64(1)<<(bits-1)-1)
	default: // a small float has five bits of exponent, and from 16 bits on a sign
		return math.Ldexp(1, 5+bits/16-bits)
	}
}

func (c *comparison) count(k tree.Kind, captured, replayed uint64, tolerance float64, name func() string) {
	switch {
	case eval.Agree(k, captured, replayed, 0):
	case eval.Agree(k, captured, replayed, tolerance):
		c.Rounded++
	default:
		if c.Count++; c.Count == 1 {
			c.Element, c.Captured, c.Replayed = name(), fmt.Sprint(eval.GoValue(k, captured)), fmt.Sprint(eval.GoValue(k, replayed))
		}
	}
}

// locate returns the scalar that a byte of a t is in, and its offset; for padding,
// NoKind. It writes the selectors that lead there to path, if that is not nil.
func locate(t *layout.Type, at int, path *strings.Builder) (kind tree.Kind, start int) {
	write := func(format string, arg any) {
		if path != nil {
			fmt.Fprintf(path, format, arg)
		}
	}
	switch t.Class {
	case tree.Struct:
		for _, m := range t.Members {
			if open := m.Type.Class == tree.Array && m.Type.Len == 0; at >= m.Offset && (open || at < m.Offset+m.Type.End()) {
				write(".%s", m.Name)
				kind, start = locate(m.Type, at-m.Offset, path)
				return kind, m.Offset + start
			}
		}
	case tree.Array:
		write("[%d]", at/t.Stride)
		kind, start = locate(t.Element, at%t.Stride, path)
		return kind, at - at%t.Stride + start
	case tree.AtomicCounter:
		return tree.Uint, 0
	default:
		for i := range t.Cols * t.Rows {
			if start = t.Offset(i/t.Rows, i%t.Rows); at >= start && at < start+t.Kind.Size() {
				if t.Class == tree.Matrix {
					write("[%d]", i/t.Rows)
				}
				if t.Class != tree.Scalar {
					write(".%c", "xyzw"[i%t.Rows])
				}
				return t.Kind, start
			}
		}
	}
	return tree.NoKind, at
}
