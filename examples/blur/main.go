// Blur runs a photograph through an image pipeline: to linear light, a Gaussian
// blur across and then down, and back. It checks some pixels against plain Go.
//
//	go run ./examples/blur -radius 12 photo.jpg blurred.png
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"math"
	"os"
	"path/filepath"
	"strings"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/datafile/picture"
)

//go:embed blur.comp
var source string

func main() {
	log.SetFlags(0)
	radius := flag.Int("radius", 12, "the blur's radius in pixels, from 1 to 200")
	if flag.Parse(); flag.NArg() != 2 || *radius < 1 || *radius > 200 || !strings.EqualFold(filepath.Ext(flag.Arg(1)), ".png") {
		log.Fatal("usage: blur [-radius 1..200] IN.jpg|IN.png OUT.png")
	}
	if err := run(context.Background(), flag.Arg(0), flag.Arg(1), *radius); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, inPath, outPath string, radius int) error {
	photo, err := picture.Load(inPath)
	if err != nil {
		return err
	}
	dev, err := compute.Open(ctx)
	if err != nil {
		return err
	}
	defer dev.Close()
	blurred, err := blur(ctx, dev, photo, radius)
	if err != nil {
		return err
	}
	if err := check(photo, blurred, radius); err != nil {
		return err
	}
	out, err := os.Create(outPath)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(out, blurred), out.Close())
}

func blur(ctx context.Context, dev *compute.Device, photo image.Image, radius int) (image.Image, error) {
	from, err := compute.UploadImage(dev, photo, compute.RGBA8)
	if err != nil {
		return nil, err
	}
	defer from.Close()
	spec := from.Spec()
	for _, stage := range []struct {
		entry     string
		format    compute.Format
		direction [2]int
	}{
		{"decode", compute.RGBA32F, [2]int{}},
		{"blur", compute.RGBA32F, [2]int{1, 0}},
		{"blur", compute.RGBA32F, [2]int{0, 1}},
		{"encode", compute.RGBA8, [2]int{}},
	} {
		k, err := dev.Compile(ctx, source, compute.Name("blur.comp"), compute.Entry(stage.entry))
		if err != nil {
			return nil, err
		}
		spec.Format = stage.format
		to, err := compute.NewImage(dev, spec)
		if err != nil {
			return nil, err
		}
		defer to.Close()
		if err := k.Run2D(spec.Width, spec.Height, compute.Args{"from": from, "to": to, "direction": stage.direction, "radius": radius}); err != nil {
			return nil, err
		}
		from = to
	}
	return from.Picture(ctx)
}

// check blurs the green of the pixels along the diagonal, in one two-dimensional sum.
func check(photo, blurred image.Image, radius int) error {
	size, corner, sigma := photo.Bounds().Size(), photo.Bounds().Min, float64(radius)/3
	for i := range 17 {
		x, y := (size.X-1)*i/16, (size.Y-1)*i/16
		var light, alpha float64
		for dy := -radius; dy <= radius; dy++ {
			for dx := -radius; dx <= radius; dx++ {
				c := color.NRGBAModel.Convert(photo.At(corner.X+min(max(x+dx, 0), size.X-1), corner.Y+min(max(y+dy, 0), size.Y-1))).(color.NRGBA)
				weight := math.Exp(-float64(dx*dx+dy*dy)/(2*sigma*sigma)) * float64(c.A) / 255
				light, alpha = light+weight*math.Pow(float64(c.G)/255, 2.2), alpha+weight
			}
		}
		got, want := blurred.At(x, y).(color.NRGBA), 255*math.Pow(light/alpha, 1/2.2)
		if got.A > 0 && !(math.Abs(float64(got.G)-want) <= 2) {
			return fmt.Errorf("the green at (%d, %d) is %d, and plain Go makes it %.1f", x, y, got.G, want)
		}
	}
	return nil
}
