package compute_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"testing/fstest"

	"github.com/tandem-gpu/tandem/compute"
)

func ExampleAlloc() {
	dev := orPanic(compute.Open(context.Background(), compute.Select("cpu")))
	defer dev.Close()

	counts := orPanic(compute.Alloc[uint32](dev, 4))
	defer counts.Close()
	if err := counts.Write(1, []uint32{7, 8}); err != nil {
		panic(err)
	}
	fmt.Println(counts.Download(context.Background()))
	// Output: [0 7 8 0] <nil>
}

func ExampleDevice_CompileFS() {
	ctx := context.Background()
	dev := orPanic(compute.Open(ctx, compute.Select("cpu")))
	defer dev.Close()

	files := fstest.MapFS{ // in a program, an embed.FS
		"shaders/doubled.glsl": {Data: []byte("uint doubled(uint times) { return START << times; }")},
		"shaders/fill.comp": {Data: []byte(`#version 430
#include "doubled.glsl"
layout(local_size_x = 64) in;
buffer Result { uint result[]; };
void main() { result[gl_GlobalInvocationID.x] = doubled(gl_GlobalInvocationID.x); }`)},
	}
	k := orPanic(dev.CompileFS(ctx, files, "shaders/fill.comp", compute.Define("START", "3u")))
	result := orPanic(compute.Alloc[uint32](dev, 4))
	if err := k.Run(result.Len(), compute.Args{"result": result}); err != nil {
		panic(err)
	}
	fmt.Println(result.Download(ctx))
	// Output: [3 6 12 24] <nil>
}

func ExampleUploadImage() {
	ctx := context.Background()
	dev := orPanic(compute.Open(ctx, compute.Select("cpu")))
	defer dev.Close()

	invert := orPanic(dev.Compile(ctx, `#version 430
layout(local_size_x = 8, local_size_y = 8) in;
layout(rgba8) uniform image2D photo;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(photo, at, vec4(1.0 - imageLoad(photo, at).rgb, 1.0));
}`))
	photo := image.NewNRGBA(image.Rect(0, 0, 3, 2))
	photo.Set(2, 1, color.NRGBA{R: 255, G: 55, A: 255})
	im := orPanic(compute.UploadImage(dev, photo, compute.RGBA8))
	if err := invert.Run2D(3, 2, compute.Args{"photo": im}); err != nil {
		panic(err)
	}
	fmt.Println(orPanic(im.Picture(ctx)).At(2, 1)) // ready for png.Encode
	// Output: {0 200 255 255}
}
