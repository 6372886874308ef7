//go:build cgo

package interop_test

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/gl/v4.3-core/gl"

	_ "github.com/tandem-gpu/tandem/backend_gl"
	"github.com/tandem-gpu/tandem/backend_gl/internal/glcontext"
	"github.com/tandem-gpu/tandem/backend_gl/interop"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/prereq"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// application makes the test an OpenGL program, with an EGL context of its own,
// and returns a device that shares its objects.
func application(t *testing.T) *compute.Device {
	t.Setenv(glcontext.Setting, "egl")
	runtime.LockOSThread()
	sources, err := must(glcontext.Systems())[0].Sources()
	prereq.Met(t, err)
	t.Cleanup(must(sources[0].Open()).Destroy)
	dev := must(interop.OpenCurrent(t.Context()))
	t.Cleanup(func() { _ = dev.Close() })
	return dev
}

func newBuffer() (name uint32) {
	gl.GenBuffers(1, &name)
	gl.BindBuffer(gl.ARRAY_BUFFER, name)
	return name
}

func newTexture(target uint32) (name uint32) {
	gl.GenTextures(1, &name)
	gl.BindTexture(target, name)
	return name
}

func contents(name uint32, offset, n int) []uint32 {
	got := make([]uint32, n)
	gl.BindBuffer(gl.ARRAY_BUFFER, name)
	gl.GetBufferSubData(gl.ARRAY_BUFFER, offset, 4*n, gl.Ptr(got))
	return got
}

const triple = `#version 430
layout(local_size_x = 4) in;
layout(std430) buffer V { uint v[]; };
void main() { v[gl_GlobalInvocationID.x] *= 3u; }`

func TestWrappedBuffersAreTheApplicationsOwn(t *testing.T) {
	dev, ctx := application(t), t.Context()
	k, start := must(dev.Compile(ctx, triple)), []uint32{1, 2, 3, 4}
	for kind, store := range map[string]func(){
		"mutable":   func() { gl.BufferData(gl.ARRAY_BUFFER, 16, gl.Ptr(start), gl.STATIC_DRAW) },
		"immutable": func() { gl.BufferStorage(gl.ARRAY_BUFFER, 16, gl.Ptr(start), 0) },
	} {
		name := newBuffer()
		store()
		b := must(interop.WrapBuffer[uint32](ctx, dev, name))
		gl.ClearBufferSubData(gl.ARRAY_BUFFER, gl.R32UI, 4, 4, gl.RED_INTEGER, gl.UNSIGNED_INT, gl.Ptr([]uint32{20}))
		check(t, interop.Acquire(ctx, dev), b.Write(2, []uint32{30}), k.Run(b.Len(), compute.Args{"v": b}), b.Close(),
			interop.Release(ctx, dev), dev.Wait(ctx), dev.Wait(ctx))
		if got := contents(name, 0, 4); !slices.Equal(got, []uint32{3, 60, 90, 12}) {
			t.Errorf("%s: got %v", kind, got)
		}
	}
}

func TestOurObjectsAreHandedOutAndDieWithTheDevice(t *testing.T) {
	dev, ctx := application(t), t.Context()
	b := must(compute.Upload(dev, []uint32{5, 6, 7, 8}))
	image := must(compute.NewImage(dev, compute.ImageSpec{Format: compute.R32UI, Width: 2, Height: 1}))
	name, offset, bufferErr := interop.BufferName(ctx, must(b.View(2, 4)))
	target, texture, textureErr := interop.TextureName(ctx, image)
	check(t, bufferErr, textureErr, compute.WriteTexels(image, []uint32{9, 10}), interop.Release(ctx, dev))
	texels := make([]uint32, 2)
	gl.BindTexture(target, texture)
	gl.GetTexImage(target, 0, gl.RED_INTEGER, gl.UNSIGNED_INT, gl.Ptr(texels))
	if got := append(contents(name, offset, 2), texels...); !slices.Equal(got, []uint32{7, 8, 9, 10}) {
		t.Errorf("got %v", got)
	}
	if check(t, dev.Close()); gl.IsBuffer(name) || gl.IsTexture(texture) {
		t.Error("the device's objects outlive it")
	}
	runtime.KeepAlive([]any{b, image})
}

func TestWrappedTexturesAreSampledAndStored(t *testing.T) {
	dev, ctx := application(t), t.Context()
	from := newTexture(gl.TEXTURE_2D) // as tutorials make one: mutable, with no mip levels
	gl.TexImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, 2, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, gl.Ptr([]byte{1, 2, 3, 4, 5, 6, 7, 8}))
	gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR)
	to := newTexture(gl.TEXTURE_2D)
	gl.TexStorage2D(gl.TEXTURE_2D, 2, gl.RGBA8, 2, 1)
	k := must(dev.Compile(ctx, `#version 430
layout(local_size_x = 1) in;
uniform sampler2D from;
layout(rgba8) writeonly uniform image2D to;
void main() {
    int x = int(gl_GlobalInvocationID.x);
    imageStore(to, ivec2(x, 0), textureLod(from, vec2(0.75 - 0.5 * x, 0.5), 0).abgr);
}`))
	args := compute.Args{
		"from": must(interop.WrapTexture(ctx, dev, gl.TEXTURE_2D, from)),
		"to":   must(interop.WrapTexture(ctx, dev, gl.TEXTURE_2D, to)),
	}
	check(t, k.Run(2, args), interop.Release(ctx, dev), dev.Close())
	got := make([]byte, 8)
	gl.BindTexture(gl.TEXTURE_2D, to)
	if gl.GetTexImage(gl.TEXTURE_2D, 0, gl.RGBA, gl.UNSIGNED_BYTE, gl.Ptr(got)); !slices.Equal(got, []byte{8, 7, 6, 5, 4, 3, 2, 1}) {
		t.Errorf("got %v", got)
	}
}

func TestWrappedTexturesKeepTheirShape(t *testing.T) {
	dev := application(t)
	for target, want := range map[uint32]compute.ImageSpec{
		gl.TEXTURE_1D_ARRAY:       {Kind: compute.Image1DArray, Width: 8, Height: 1, Depth: 3},
		gl.TEXTURE_CUBE_MAP:       {Kind: compute.ImageCube, Width: 8, Height: 8, Depth: 6},
		gl.TEXTURE_3D:             {Kind: compute.Image3D, Width: 2, Height: 2, Depth: 8},
		gl.TEXTURE_CUBE_MAP_ARRAY: {Kind: compute.ImageCubeArray, Width: 4, Height: 4, Depth: 12},
	} {
		want.Format, want.Levels = compute.RG32F, 3
		name, width, height, depth := newTexture(target), int32(want.Width), int32(want.Height), int32(want.Depth)
		switch target {
		case gl.TEXTURE_1D_ARRAY:
			gl.TexStorage2D(target, 3, gl.RG32F, width, depth)
		case gl.TEXTURE_CUBE_MAP:
			gl.TexStorage2D(target, 3, gl.RG32F, width, height)
		default:
			gl.TexStorage3D(target, 3, gl.RG32F, width, height, depth)
		}
		if got := must(interop.WrapTexture(t.Context(), dev, target, name)).Spec(); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestApplicationsStateIsLeftAlone(t *testing.T) {
	dev, ctx := application(t), t.Context()
	name, texture := newBuffer(), newTexture(gl.TEXTURE_2D)
	gl.BufferData(gl.ARRAY_BUFFER, 16, nil, gl.STATIC_DRAW)
	gl.TexStorage2D(gl.TEXTURE_2D, 1, gl.R32F, 4, 4)
	state := func() (values []int32) {
		for _, name := range []uint32{
			gl.CURRENT_PROGRAM, gl.ARRAY_BUFFER_BINDING, gl.SHADER_STORAGE_BUFFER_BINDING, gl.UNIFORM_BUFFER_BINDING,
			gl.COPY_READ_BUFFER_BINDING, gl.COPY_WRITE_BUFFER_BINDING, gl.PIXEL_PACK_BUFFER_BINDING, gl.TEXTURE_BINDING_2D,
			gl.ACTIVE_TEXTURE, gl.PACK_ALIGNMENT, gl.PACK_ROW_LENGTH, gl.DEBUG_OUTPUT, gl.TEXTURE_CUBE_MAP_SEAMLESS,
		} {
			values = append(values, -1)
			gl.GetIntegerv(name, &values[len(values)-1])
		}
		return values
	}
	before := state()
	gl.Enable(0) // raises an error that the application has yet to collect
	must(interop.Devices(ctx, interop.All))
	must(compute.ReadTexels[float32](ctx, must(interop.WrapTexture(ctx, dev, gl.TEXTURE_2D, texture))))
	b := must(interop.WrapBuffer[uint32](ctx, dev, name))
	check(t, must(dev.Compile(ctx, triple)).Run(4, compute.Args{"v": b}), interop.Release(ctx, dev), dev.Close())
	if code, after := gl.GetError(), state(); code != gl.INVALID_ENUM || gl.GetError() != 0 || !slices.Equal(before, after) {
		t.Errorf("the state was %v and is %v, with the error %#x", before, after, code)
	}
}

func TestDevicesNamesTheOneBehindTheContext(t *testing.T) {
	dev := application(t)
	for _, which := range []interop.DeviceList{interop.All, interop.CurrentFrame, interop.NextFrame} {
		got := must(interop.Devices(t.Context(), which))
		if len(got) != 1 || got[0].Selector() != "gl:0" || !strings.HasPrefix(gl.GoStr(gl.GetString(gl.RENDERER)), got[0].Name) {
			t.Errorf("list %d is %v", which, got)
		}
	}
	if got := dev.Info().Selector(); got != "gl:0" {
		t.Errorf("the device is %s", got)
	}
}

func TestMistakesAreExplained(t *testing.T) {
	dev, ctx := application(t), t.Context()
	plain := must(compute.Open(ctx, compute.Select("gl")))
	second := func(_ any, err error) error { return err }
	third := func(_, _ any, err error) error { return err }
	buffer := func(size int) error {
		name := newBuffer()
		gl.BufferData(gl.ARRAY_BUFFER, size, nil, gl.STATIC_DRAW)
		return second(interop.WrapBuffer[[3]float32](ctx, dev, name))
	}
	texture := func(target uint32, internal int32, channels uint32, filter int32) error {
		name := newTexture(gl.TEXTURE_2D)
		gl.TexImage2D(gl.TEXTURE_2D, 0, internal, 4, 4, 0, channels, gl.UNSIGNED_BYTE, nil)
		gl.TexParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter)
		return second(interop.WrapTexture(ctx, dev, target, name))
	}
	elsewhere := make(chan error)
	go func() { elsewhere <- interop.Acquire(ctx, dev) }()
	own := must(compute.Alloc[uint32](dev, 1))
	ownName, _, _ := interop.BufferName(ctx, own)
	for want, err := range map[string]error{
		"no OpenGL context is current": <-elsewhere,
		"does not share objects":       interop.Release(ctx, plain),
		"needs both":                   second(interop.Open(ctx, interop.Context{})),
		"sees no buffer named 4321":    second(interop.WrapBuffer[byte](ctx, dev, 4321)),
		"the device's own":             second(interop.WrapBuffer[byte](ctx, dev, ownName)),
		"no storage":                   buffer(0),
		"multiple of 4 and of 12":      buffer(16),
		"is Mirrored":                  third(interop.BufferName(ctx, must(compute.Alloc[byte](dev, 4, compute.WithAccess(compute.Mirrored))))),
		"there is no device":           interop.Acquire(ctx, nil),
		"is not the target":            texture(gl.TEXTURE_RECTANGLE, gl.RGBA8, gl.RGBA, gl.LINEAR),
		"another target":               texture(gl.TEXTURE_3D, gl.RGBA8, gl.RGBA, gl.LINEAR),
		"such as GL_RGBA8":             texture(gl.TEXTURE_2D, gl.RGB8, gl.RGB, gl.LINEAR),
		"lacks the mip levels":         texture(gl.TEXTURE_2D, gl.RGBA8, gl.RGBA, gl.LINEAR_MIPMAP_LINEAR),
		"cannot be filtered":           texture(gl.TEXTURE_2D, gl.R8UI, gl.RED_INTEGER, gl.NEAREST),
	} {
		if !errors.Is(err, compute.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	idle := func() {}
	if _, err := interop.Open(ctx, interop.Context{MakeCurrent: idle, Release: idle}); !errors.Is(err, compute.ErrNoDevice) {
		t.Errorf("with a context that never becomes current: %v", err)
	}
	check(t, dev.Wait(ctx), own.Close(), plain.Close())
}
