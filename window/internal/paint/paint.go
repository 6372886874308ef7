// Package paint draws a window's picture into a buffer of pixels. It does so with
// kernels on the device that holds the data, so the picture is the same on every
// device, and a backend has only to put the finished buffer on the screen.
package paint

import (
	"context"
	_ "embed"
	"errors"
	"image"
	"image/color"
	"maps"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/driver"
)

//go:embed paint.comp
var shader string

// A Painter holds one picture. It is used by one goroutine.
type Painter struct {
	// Pixels are opaque, and lie in rows from the top. They are nil until Resize.
	Pixels *compute.Buffer[uint32]
	// Size is the picture's, and Pitch how many pixels apart its rows lie.
	Size  image.Point
	Pitch int

	dev     *compute.Device
	bgra    bool
	kernels map[variant]*compute.Kernel
}

// New returns a painter whose pixels start with the byte of red, or with bgra of blue.
func New(dev *compute.Device, bgra bool) *Painter {
	return &Painter{dev: dev, bgra: bgra, kernels: map[variant]*compute.Kernel{}}
}

// Resize makes the picture anew, to be cleared.
func (p *Painter) Resize(size image.Point) error {
	const unit = driver.BindAlign / 4
	pitch := (size.X + unit - 1) / unit * unit
	pixels, err := compute.Alloc[uint32](p.dev, pitch*size.Y, compute.Label("window"))
	if err != nil {
		return err
	}
	old := p.Pixels
	p.Pixels, p.Size, p.Pitch = pixels, size, pitch
	return old.Close()
}

// Clear fills the picture with a colour, laid over black.
func (p *Painter) Clear(c color.Color) error {
	r, g, b, _ := c.RGBA()
	if p.bgra {
		r, b = b, r
	}
	return p.Pixels.Fill(r>>8 | g>>8<<8 | b>>8<<16 | 0xff<<24)
}

// Picture waits for the picture, and returns a copy.
func (p *Painter) Picture(ctx context.Context) (*image.RGBA, error) {
	picture := &image.RGBA{Stride: 4 * p.Pitch, Rect: image.Rectangle{Max: p.Size}}
	picture.Pix = make([]byte, picture.Stride*p.Size.Y)
	if err := p.Read(ctx, picture.Pix); err != nil {
		return nil, err
	}
	for i := 0; p.bgra && i < len(picture.Pix); i += 4 {
		picture.Pix[i], picture.Pix[i+2] = picture.Pix[i+2], picture.Pix[i]
	}
	return picture, nil
}

// Read waits for the picture, and fills dst with the bytes of Pixels.
func (p *Painter) Read(ctx context.Context, dst []byte) error {
	bytes, err := compute.Reinterpret[byte](p.Pixels)
	if err != nil {
		return err
	}
	return bytes.Read(ctx, 0, dst)
}

// CopyTo queues a copy of the picture into an rgba8 image of its size.
func (p *Painter) CopyTo(ctx context.Context, dst *compute.Image) error {
	return p.run(ctx, "toImage", macros{components: 1}, p.Size, compute.Args{"texels": dst})
}

// Close frees what the painter has on its device.
func (p *Painter) Close() error {
	err := p.Pixels.Close()
	for _, k := range p.kernels {
		err = errors.Join(err, k.Close())
	}
	return err
}

// macros are those that paint.comp describes. An empty one is not defined.
type macros struct {
	sampler, number, full, coordinate string
	components                        int
}

type variant struct {
	entry string
	macros
}

// run runs a function of paint.comp, which also gets the picture's own arguments.
func (p *Painter) run(ctx context.Context, entry string, m macros, size image.Point, args compute.Args) (err error) {
	k := p.kernels[variant{entry, m}]
	if k == nil {
		options := []compute.CompileOption{compute.Name("window/" + entry), compute.Entry(entry), compute.Define("COMPONENTS", m.components)}
		for name, text := range map[string]string{"SAMPLER": m.sampler, "NUMBER": m.number, "FULL": m.full, "COORDINATE": m.coordinate} {
			if text != "" {
				options = append(options, compute.Define(name, text))
			}
		}
		if k, err = p.dev.Compile(ctx, shader, options...); err != nil {
			return err
		}
		p.kernels[variant{entry, m}] = k
	}
	all := compute.Args{"pixels": p.Pixels, "size": [2]int{p.Size.X, p.Size.Y}, "pitch": p.Pitch, "bgra": p.bgra}
	maps.Copy(all, args)
	return k.Run2D(size.X, size.Y, all)
}
