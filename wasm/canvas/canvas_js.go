package canvas

import (
	"context"
	"fmt"
	"image"
	"runtime"
	"strings"
	"syscall/js"

	"github.com/tandem-gpu/tandem/backend_wgpu/interop"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/backend/bridge"
)

// Canvas is a canvas that shows the images of one device. Its methods may be
// called from any goroutine.
type Canvas struct {
	dev                   *compute.Device
	element, context, gpu js.Value            // gpu is undefined, and the context 2-D, unless the device is WebGPU
	format                js.Value            // of the canvas
	pipelines             map[string]js.Value // by their code
}

// Element returns the page's element with an id. If there is none it adds a
// canvas with that id: to the element "stage", which the pages of tandem serve
// and tandem build have, or else to the body.
func Element(id string) js.Value {
	document := js.Global().Get("document")
	if !document.Truthy() {
		return js.Undefined()
	}
	if element := document.Call("getElementById", id); element.Truthy() {
		return element
	}
	element, parent := document.Call("createElement", "canvas"), document.Call("getElementById", "stage")
	if !parent.Truthy() {
		parent = document.Get("body")
	}
	element.Set("id", id)
	if parent.Truthy() {
		parent.Call("append", element)
	}
	return element
}

// New takes over a <canvas> or an OffscreenCanvas for a device. A WebGPU device
// draws on it directly, and any other through a copy.
func New(ctx context.Context, dev *compute.Device, element js.Value) (*Canvas, error) {
	if element.Type() != js.TypeObject || element.Get("getContext").Type() != js.TypeFunction {
		return nil, bridge.Invalid("the element is not a canvas; pass a <canvas>, or get one from canvas.Element")
	}
	if err := dev.Err(); err != nil {
		return nil, err
	}
	c, kind := &Canvas{dev: dev, element: element, pipelines: map[string]js.Value{}}, "2d"
	if dev.Info().Backend == "wgpu" {
		gpu, err := interop.Device(ctx, dev)
		if err != nil {
			return nil, err
		}
		kind, c.gpu, c.format = "webgpu", gpu, js.Global().Get("navigator").Get("gpu").Call("getPreferredCanvasFormat")
	}
	err := try(func() {
		if c.context = element.Call("getContext", kind); c.context.Truthy() && c.gpu.Truthy() {
			c.context.Call("configure", object{"device": c.gpu, "format": c.format, "alphaMode": "premultiplied"})
		}
	})
	if err != nil {
		return nil, err
	}
	if !c.context.Truthy() {
		return nil, bridge.Invalid("the canvas already has a context that is not %q; use another canvas", kind)
	}
	return c, nil
}

type object = map[string]any

// try turns a JavaScript exception into an error.
func try(f func()) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = bridge.Invalid("the canvas cannot be drawn on: %v", thrown)
		default:
			panic(thrown)
		}
	}()
	f()
	return nil
}

// Show draws a 2-D image, or a level, region or layer of one, as the work queued
// so far leaves it. On WebGPU it does not wait for that work.
// The canvas takes the image's size in pixels; CSS decides how large it appears.
//
// Row 0 is at the top. Floats from 0 to 1, and integers from 0 to 255, run from
// black to full intensity, as sRGB values. An image with one channel is grey.
// Alpha is opacity, and is not premultiplied.
func (c *Canvas) Show(ctx context.Context, image *compute.Image) error {
	defer runtime.KeepAlive(image)
	var part bridge.Memory
	if err := bridge.Kit.InOrder(ctx, image, func(_ driver.Device, m bridge.Memory) error {
		part = m
		return nil
	}); err != nil {
		return err
	}
	switch {
	case image.Device() != c.dev:
		return bridge.Invalid("the image is on another device than the canvas; copy it over first")
	case image.Spec().Kind == compute.Image3D && c.gpu.Truthy():
		return bridge.Invalid("a canvas cannot show a 3-D image; copy a slice into a 2-D image first")
	case part.Extent[2] != 1 || part.Extent[0]*part.Extent[1] == 0:
		return bridge.Invalid("a canvas shows one layer that is not empty; choose it with Region")
	}
	if !c.gpu.Truthy() {
		return c.put(ctx, image)
	}
	texture, err := interop.Texture(ctx, image)
	if err != nil {
		return err
	}
	return try(func() { c.draw(texture, part) })
}

// resize leaves a side that is right alone, since setting it clears the canvas.
func (c *Canvas) resize(width, height int) {
	for side, pixels := range map[string]int{"width": width, "height": height} {
		if c.element.Get(side).Int() != pixels {
			c.element.Set(side, pixels)
		}
	}
}

// put shows an image through the 2-D context.
func (c *Canvas) put(ctx context.Context, from *compute.Image) error {
	picture, err := from.Picture(ctx)
	if err != nil {
		return err
	}
	var pixels []byte
	switch picture := picture.(type) {
	case *image.NRGBA:
		pixels = picture.Pix
	case *image.NRGBA64:
		pixels = make([]byte, len(picture.Pix)/2)
		for i := range pixels {
			pixels[i] = byte((int(picture.Pix[2*i])<<8 + int(picture.Pix[2*i+1]) + 0x80) / 0x101)
		}
	}
	size := picture.Bounds().Size()
	return try(func() {
		c.resize(size.X, size.Y)
		data := c.context.Call("createImageData", size.X, size.Y)
		js.CopyBytesToJS(data.Get("data"), pixels)
		c.context.Call("putImageData", data, 0, 0)
	})
}

func (c *Canvas) draw(texture js.Value, part bridge.Memory) {
	c.resize(part.Extent[0], part.Extent[1])
	view := texture.Call("createView", object{"dimension": "2d", "baseMipLevel": part.Level, "baseArrayLayer": part.Origin[2]})
	pipeline := c.pipeline(texture.Get("format").String())
	group := c.gpu.Call("createBindGroup", object{
		"layout":  pipeline.Call("getBindGroupLayout", 0),
		"entries": []any{object{"binding": 0, "resource": view}},
	})
	encoder := c.gpu.Call("createCommandEncoder")
	pass := encoder.Call("beginRenderPass", object{"colorAttachments": []any{
		object{"view": c.context.Call("getCurrentTexture").Call("createView"), "loadOp": "clear", "storeOp": "store"},
	}})
	pass.Call("setPipeline", pipeline)
	pass.Call("setBindGroup", 0, group)
	pass.Call("draw", 3, 1, 0, part.Origin[0]|part.Origin[1]<<16)
	pass.Call("end")
	c.gpu.Get("queue").Call("submit", []any{encoder.Call("finish")})
}

// blit covers the canvas with one triangle. The instance's number carries the
// region's origin, which spares a uniform buffer. The blanks are the type of the
// texels, the value of full intensity, and the colour of a texel t.
const blit = `
@group(0) @binding(0) var image: texture_2d<%s>;
struct Point { @builtin(position) at: vec4f, @location(0) @interpolate(flat) origin: vec2u }
@vertex fn corner(@builtin(vertex_index) i: u32, @builtin(instance_index) origin: u32) -> Point {
    return Point(vec4f(f32(i & 1u) * 4 - 1, f32(i & 2u) * 2 - 1, 0, 1), vec2u(origin & 0xffff, origin >> 16));
}
@fragment fn pixel(p: Point) -> @location(0) vec4f {
    let t = saturate(vec4f(textureLoad(image, p.origin + vec2u(p.at.xy), 0)) / %d);
    return %s;
}`

// pipeline returns the pipeline that draws a texture format, such as "rg8uint".
func (c *Canvas) pipeline(format string) js.Value {
	texel, full := "f32", 1
	if strings.HasSuffix(format, "uint") {
		texel, full = "u32", 255
	} else if strings.HasSuffix(format, "sint") {
		texel, full = "i32", 255
	}
	colour := "vec4f(t.rrr, 1)"
	if strings.HasPrefix(format, "rgba") || format == "rgb10a2unorm" {
		colour = "vec4f(t.rgb * t.a, t.a)"
	} else if strings.HasPrefix(format, "rg") {
		colour = "vec4f(t.rgb, 1)"
	}
	code := fmt.Sprintf(blit, texel, full, colour)
	pipeline, ok := c.pipelines[code]
	if !ok {
		module := c.gpu.Call("createShaderModule", object{"code": code})
		pipeline = c.gpu.Call("createRenderPipeline", object{
			"layout": "auto", "vertex": object{"module": module},
			"fragment": object{"module": module, "targets": []any{object{"format": c.format}}},
		})
		c.pipelines[code] = pipeline
	}
	return pipeline
}
