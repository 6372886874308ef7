package paint

import (
	"context"
	"image"
	"image/color"
	"io"
	"math"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// A Source is Count elements of one to four numbers: the texels of an image with one
// layer, or a column of a buffer. The zero Source has none.
type Source struct {
	Image *compute.Image
	Bytes *compute.Buffer[byte]
	// First and Stride say where the elements are in Bytes, counted in numbers.
	First, Stride     int
	Kind              tree.Kind
	Components, Count int
}

// A Scale turns an element into a colour.
type Scale struct {
	// Stops lie evenly from Min to Max. With none, the element is itself a colour.
	Stops []color.Color
	// Min and Max are both zero to take the elements' own finite range.
	Min, Max float32
}

// A job is one drawing: its kernels' settings, and the memory that it has borrowed.
type job struct {
	*Painter
	ctx      context.Context
	macros   macros
	args     compute.Args
	borrowed []io.Closer
}

func (p *Painter) newJob(ctx context.Context) *job {
	return &job{Painter: p, ctx: ctx, macros: macros{components: 1}, args: compute.Args{}}
}

func (j *job) end() {
	for _, memory := range j.borrowed {
		_ = memory.Close() // Closing memory does not fail.
	}
}

func (j *job) run(entry string, size image.Point) error {
	return j.Painter.run(j.ctx, entry, j.macros, size, j.args)
}

// scratch gives a kernel's argument n elements for this job.
func scratch[T any](j *job, name string, n int) (*compute.Buffer[T], error) {
	b, err := compute.Scratch[T](j.dev, n)
	if err == nil {
		j.args[name], j.borrowed = b, append(j.borrowed, b)
	}
	return b, err
}

func upload[T any](j *job, name string, data []T) (*compute.Buffer[T], error) {
	b, err := scratch[T](j, name, len(data))
	if err != nil {
		return nil, err
	}
	return b, b.Write(0, data)
}

// take makes s the elements, in rows of grid.X.
func (j *job) take(s Source, grid image.Point) (err error) {
	j.macros.components, j.args["grid"], j.args["count"] = s.Components, [2]int{grid.X, grid.Y}, s.Count
	if s.Image == nil {
		j.macros.number, j.args["numbers"], j.args["first"], j.args["stride"] = s.Kind.String(), s.Bytes, s.First, s.Stride
		return nil
	}
	j.macros.sampler = map[tree.Kind]string{tree.Int: "i", tree.Uint: "u"}[s.Kind] + "sampler2D"
	whole, err := s.Image.Level(0)
	if err != nil {
		return err
	}
	if spec := s.Image.Spec(); spec.Kind == compute.Image2D && spec == whole.Spec() {
		j.args["image"] = s.Image.With(compute.Sampler{})
		return nil
	}
	// A shader cannot be given a region, or one layer as a 2-D image.
	flat, err := compute.NewImage(j.dev, compute.ImageSpec{Format: s.Image.Format(), Width: grid.X, Height: grid.Y})
	if err != nil {
		return err
	}
	j.args["image"], j.borrowed = flat, append(j.borrowed, flat)
	return flat.CopyFrom(j.ctx, s.Image)
}

// colour sets how the elements that the job has taken become colours.
func (j *job) colour(s Source, scale Scale) error {
	if len(scale.Stops) == 0 {
		if j.macros.full = "255.0"; s.Kind.IsFloat() {
			j.macros.full = "1.0"
		}
		return nil
	}
	stops := make([][4]float32, len(scale.Stops))
	for i, c := range scale.Stops {
		r, g, b, a := c.RGBA()
		stops[i] = [4]float32{float32(r) / 0xffff, float32(g) / 0xffff, float32(b) / 0xffff, float32(a) / 0xffff}
	}
	if _, err := upload(j, "stops", stops); err != nil || s.Count == 0 {
		return err
	}
	if scale.Min != 0 || scale.Max != 0 {
		_, err := upload(j, "ends", []uint32{^keyOf(scale.Min), keyOf(scale.Max), 0, 0})
		return err
	}
	_, err := j.measure("measureValues", s.Count)
	return err
}

// measure queues the search for a range among count elements, and returns the buffer of its ends.
func (j *job) measure(entry string, count int) (*compute.Buffer[uint32], error) {
	const each = 64
	ends, err := upload(j, "ends", make([]uint32, 4))
	if err != nil {
		return nil, err
	}
	invocations := (count + each - 1) / each
	j.args["spacing"] = invocations
	return ends, j.run(entry, image.Pt(invocations, 1))
}

// keyOf and floatOf are as in paint.comp.
func keyOf(x float32) uint32 {
	bits := math.Float32bits(x)
	if bits>>31 != 0 {
		return ^bits
	}
	return bits | 1<<31
}

func floatOf(key uint32) float64 {
	if key>>31 != 0 {
		return float64(math.Float32frombits(key &^ (1 << 31)))
	}
	return float64(math.Float32frombits(^key))
}
