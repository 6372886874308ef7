package main

import (
	"bytes"
	"context"
	goimage "image"
	"image/png"
	"strconv"
	"syscall/js"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/wasm/canvas"
)

type image struct {
	*compute.Image
	device *device
}

var imageKinds = map[string]compute.ImageKind{
	"1d": compute.Image1D, "2d": compute.Image2D, "3d": compute.Image3D, "cube": compute.ImageCube,
	"1d-array": compute.Image1DArray, "2d-array": compute.Image2DArray, "cube-array": compute.ImageCubeArray,
}

// formatNamed takes GLSL's or WebGPU's name for a format.
func formatNamed(name string) tree.FormatInfo {
	choices := map[string]tree.FormatInfo{}
	for _, f := range tree.Formats() {
		if f.WebGPU() == name {
			return f
		}
		choices[string(f.Format)] = f
	}
	return oneOf(js.ValueOf(name), "an image's format", "", choices)
}

// texelArray names the typed array that holds a format's texels.
func texelArray(f tree.FormatInfo) string {
	switch bits := strconv.Itoa(f.Bits[0]); {
	case f.Encoding == tree.EncodingFloat:
		return "Float32Array"
	case f.Bits[0] == 10: // All the channels are packed in one word.
		return "Uint32Array"
	case f.Encoding == tree.EncodingInt || f.Encoding == tree.EncodingSnorm:
		return "Int" + bits + "Array"
	default:
		return "Uint" + bits + "Array"
	}
}

func makeImage(d *device, args js.Value) job {
	spec := compute.ImageSpec{
		Kind:   oneOf(args.Get("kind"), "an image's kind", "2d", imageKinds),
		Format: formatNamed(textOr(args.Get("format"), "rgba8")).Format,
		Width:  whole(args.Get("width"), "an image's width"),
		Height: wholeOr(args.Get("height"), "an image's height", 0),
		Depth:  wholeOr(args.Get("depth"), "an image's depth", 0),
		Levels: compute.AllLevels,
	}
	if levels := args.Get("levels"); asText(levels) != "all" {
		spec.Levels = wholeOr(levels, "an image's levels", 1)
	}
	write := func(*compute.Image) error { return nil }
	if args.Get("bytes").Truthy() {
		write = texelWriter(spec.Format, args)
	}
	return func() (any, error) {
		made, err := compute.NewImage(d.Device, spec)
		if err == nil {
			if err = write(made); err != nil {
				_ = made.Close() // The write's error is the one that helps.
			}
		}
		return d.publishImage(made, err)
	}
}

func (d *device) publishImage(made *compute.Image, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	spec := made.Spec()
	format, _ := spec.Format.Info()
	return publish(&image{made, d}, object{
		"width": spec.Width, "height": spec.Height, "depth": spec.Depth, "levels": spec.Levels,
		"format": string(spec.Format), "type": texelArray(format),
	}), nil
}

// texelWriter copies the texels in args, and returns what writes them to an image.
func texelWriter(format compute.Format, args js.Value) func(*compute.Image) error {
	info, _ := format.Info()
	switch given := args.Get("type").String(); given {
	case "Float32Array":
		data := fromBytes[float32](args.Get("bytes"))
		return func(im *compute.Image) error { return compute.WriteTexels(im, data) }
	case "Uint8Array", texelArray(info):
		data := fromBytes[byte](args.Get("bytes"))
		return func(im *compute.Image) error { return compute.WriteTexels(im, data) }
	default:
		panic(invalid("the texels of %s come in a %s, and not in a %s", format, texelArray(info), given))
	}
}

func (im *image) prepare(method string, args js.Value) (*queue, job) {
	return &im.device.queue, im.job(method, args)
}

func (im *image) job(method string, args js.Value) job {
	number := func(name string, fallback int) int { return wholeOr(args.Get(name), "a view's "+name, fallback) }
	switch method {
	case "read":
		return im.read
	case "write":
		write := texelWriter(im.Format(), args)
		return action(func() error { return write(im.Image) })
	case "writePicture":
		width, height := whole(args.Get("width"), "a picture's width"), whole(args.Get("height"), "a picture's height")
		picture := &goimage.NRGBA{Pix: fromBytes[byte](args.Get("bytes")), Stride: 4 * width, Rect: goimage.Rect(0, 0, width, height)}
		return action(func() error { return im.WritePicture(picture) })
	case "png":
		return im.png
	case "clear":
		r, g, b, a := args.Index(0).Float(), args.Index(1).Float(), args.Index(2).Float(), args.Index(3).Float()
		return action(func() error { return im.Clear(r, g, b, a) })
	case "level":
		level := number("level", 0)
		return func() (any, error) { return im.device.publishImage(im.Level(level)) }
	case "region":
		spec, x, y, z := im.Spec(), number("x", 0), number("y", 0), number("z", 0)
		width, height, depth := number("width", spec.Width-x), number("height", spec.Height-y), number("depth", spec.Depth-z)
		return func() (any, error) { return im.device.publishImage(im.Region(x, y, z, width, height, depth)) }
	case "with":
		sampler := readSampler(args)
		return func() (any, error) { return im.device.publishImage(im.With(sampler), nil) }
	case "generateMips":
		return action(im.GenerateMips)
	case "show":
		return action(func() error { return im.show(args) })
	}
	return action(im.Close)
}

func readSampler(v js.Value) compute.Sampler {
	filters := map[string]compute.Filter{"nearest": compute.Nearest, "linear": compute.Linear}
	wrap := oneOf(v.Get("wrap"), "a sampler's wrap", "clamp",
		map[string]compute.Wrap{"clamp": compute.ClampToEdge, "repeat": compute.Repeat, "mirror": compute.MirroredRepeat})
	return compute.Sampler{
		Filter:    oneOf(v.Get("filter"), "a sampler's filter", "nearest", filters),
		MipFilter: oneOf(v.Get("mipFilter"), "a sampler's mipFilter", "nearest", filters),
		Wrap:      [3]compute.Wrap{wrap, wrap, wrap},
	}
}

func (im *image) read() (any, error) {
	spec := im.Spec()
	format, _ := spec.Format.Info()
	checkTransfer(spec.Width * spec.Height * spec.Depth * 4 * format.Channels)
	if format.Encoding == tree.EncodingFloat {
		return toBytes(compute.ReadTexels[float32](context.Background(), im.Image))
	}
	return toBytes(compute.ReadTexels[byte](context.Background(), im.Image))
}

func (im *image) png() (any, error) {
	picture, err := im.Picture(context.Background())
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = png.Encode(&file, picture)
	return toBytes(file.Bytes(), err)
}

func (im *image) show(element js.Value) error {
	d := im.device
	if !element.Equal(d.element) {
		screen, err := canvas.New(context.Background(), d.Device, element)
		if err != nil {
			return err
		}
		d.element, d.canvas = element, screen
	}
	return d.canvas.Show(context.Background(), im.Image)
}
