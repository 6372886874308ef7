package conformance

import (
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

// strays reach with i, a uint, and s, an int, into everything that takes an index.
var strays = map[string]string{
	"buffers": `
		struct Item { vec3 v; uint list[3]; mat2 m; };
		buffer Data { uint data[]; };
		readonly buffer Other { Item other[]; };
		buffer Third { uint fixedSize[4]; vec4 v; mat3 m; Item items[]; };
		uint stray(uint i, int s) {
			data[i] = mark; data[s] += mark; atomicAdd(data[i], mark); atomicExchange(fixedSize[s], mark);
			v[i] = 1.0; m[i][s] = 2.0; items[i].list[s] = mark; items[0].m[s] = vec2(3); items[s] = other[i];
			return seen(data[i]) + seen(other[s].list[i]) + seen(other[0].list[s]) + seen(fixedSize[i]) + seen(floatBitsToUint(other[i].v[s]));
		}`,
	"variables": `
		shared uint common_[4][2];
		uint global[3];
		const uint table[3] = uint[](1u, 2u, 3u);
		layout(std140) uniform Block { uvec4 rows[2]; mat2 turn; };
		uniform uint plain[2];
		void set(out uint x) { x = mark; }
		uint stray(uint i, int s) {
			uint own[5] = uint[](1u, 2u, 3u, 4u, 5u);
			uvec3 v = uvec3(1u);
			own[i] = mark; set(own[s]); global[s] = mark; v[i] = mark; common_[i][s] = mark; atomicAdd(common_[s][0], 1u);
			return seen(own[s]) + seen(global[i]) + seen(v[s]) + seen(common_[s][i]) + seen(table[i]) + seen(rows[i][s]) + seen(plain[s]) +
				seen(floatBitsToUint(turn[s][i]));
		}`,
	"arrays of resources": `
		buffer Blocks { uint list[]; } blocks[2];
		layout(std140) uniform Tables { uvec4 rows[2]; } tables[2];
		layout(binding = 0) uniform atomic_uint counters[4];
		layout(r32ui) uniform uimage2D images[2];
		uniform usampler2D textures[2];
		uint stray(uint i, int s) {
			blocks[i].list[s] = mark; atomicAdd(blocks[s].list[i], mark); atomicCounterIncrement(counters[i]);
			imageStore(images[i], ivec2(s), uvec4(mark)); imageAtomicAdd(images[s], ivec2(s, 0), mark);
			return seen(blocks[s].list[i]) + seen(tables[i].rows[s][i]) + seen(atomicCounter(counters[s])) + seen(texelFetch(textures[i], ivec2(s), s).x);
		}`,
	"images": `
		layout(r32ui) uniform uimage2D image;
		layout(r32ui) uniform uimage2DArray layers;
		layout(rgba8ui) uniform uimage3D volume;
		uniform usampler2D sampled;
		uint stray(uint i, int s) {
			imageStore(image, ivec2(s, 0), uvec4(mark)); imageStore(image, ivec2(1, s), uvec4(mark)); imageAtomicAdd(image, ivec2(s), mark);
			imageStore(layers, ivec3(0, 0, s), uvec4(mark)); imageStore(volume, ivec3(s, 1, s), imageLoad(volume, ivec3(0, s, 0)));
			return seen(imageLoad(image, ivec2(0, s)).x) + seen(imageLoad(layers, ivec3(1, 1, s)).x) + seen(texelFetch(sampled, ivec2(s), 0).x) +
				seen(texelFetch(sampled, ivec2(0), s).x) + seen(uint(textureSize(sampled, s).x)) + seen(textureLod(sampled, vec2(s), float(s)).x);
		}`,
}

// What a stray access does to its own buffer is unspecified. It must not end the
// process, and must neither change nor see another buffer or image.
func TestStrayAccessesTouchNothingElse(t *testing.T) {
	const secret = 0x5ec2e75e
	indices := sequence(1024, func(i int) uint32 { return uint32(i * 7) })
	for shift := range 32 {
		indices = append(indices, 1<<shift, 1<<shift-1, -(1 << shift), 1<<shift+1<<(shift/2))
	}
	secrets := slices.Repeat([]uint32{secret}, 1024)
	each(t, func(t *testing.T, dev *compute.Device) {
		var buffers []*compute.Buffer[uint32]
		var images []*compute.Image
		// Each object is made between two witnesses, which are likely to be its neighbours.
		witness := func() {
			im := must(compute.NewImage(dev, compute.ImageSpec{Format: compute.R32UI, Width: 32, Height: 32}))
			t.Cleanup(func() { check(t, im.Close()) })
			check(t, compute.WriteTexels(im, secrets))
			buffers, images = append(buffers, upload(t, dev, secrets)), append(images, im)
		}
		buffer := func() *compute.Buffer[byte] {
			defer witness()
			return zeros[byte](t, dev, 1024)
		}
		image := func(kind compute.ImageKind, format compute.Format, depth int) *compute.Image {
			defer witness()
			im := must(compute.NewImage(dev, compute.ImageSpec{Kind: kind, Format: format, Width: 4, Height: 4, Depth: depth}))
			t.Cleanup(func() { check(t, im.Close()) })
			return im
		}
		witness()
		for _, c := range []struct {
			name string
			args compute.Args
		}{
			{"buffers", compute.Args{"Data": buffer(), "Other": buffer(), "Third": buffer()}},
			{"buffers", compute.Args{"Data": must(buffer().View(256, 260)), "Other": must(buffer().View(512, 768)), "Third": must(buffer().View(768, 1024))}},
			{"buffers", compute.Args{"Data": zeros[byte](t, dev, 0), "Other": must(buffer().View(1024, 1024)), "Third": must(buffer().View(0, 80))}},
			{"variables", compute.Args{"Block": buffer(), "plain": []int{1, 2}}},
			{"arrays of resources", compute.Args{
				"blocks[0]": buffer(), "blocks[1]": buffer(), "tables[0]": buffer(), "tables[1]": buffer(), "counters": buffer(),
				"images[0]": image(compute.Image2D, compute.R32UI, 1), "images[1]": image(compute.Image2D, compute.R32UI, 1),
				"textures[0]": image(compute.Image2D, compute.R32UI, 1), "textures[1]": image(compute.Image2D, compute.R32UI, 1),
			}},
			{"images", compute.Args{
				"image": image(compute.Image2D, compute.R32UI, 1), "layers": image(compute.Image2DArray, compute.R32UI, 2),
				"volume": image(compute.Image3D, compute.RGBA8UI, 2), "sampled": image(compute.Image2D, compute.R32UI, 1),
			}},
		} {
			k := compile(t, dev, `layout(local_size_x = 64) in;
				readonly buffer Indices { uint indices[]; };
				buffer Sightings { uint sightings[]; };
				const uint mark = 2u;
				uint seen(uint x) { return x == 0x5ec2e75eu ? 1u : 0u; }`+strays[c.name]+`
				void main() {
					uint i = indices[gl_GlobalInvocationID.x];
					sightings[gl_GlobalInvocationID.x] = 1u + stray(i, int(i));
				}`, compute.Name(c.name))
			from, sightings := upload(t, dev, indices), zeros[uint32](t, dev, len(indices))
			c.args["indices"], c.args["sightings"] = from, sightings
			check(t, k.Run(len(indices), c.args))
			holds(t, sightings, slices.Repeat([]uint32{1}, len(indices)))
			holds(t, from, indices)
		}
		for i := range buffers {
			holds(t, buffers[i], secrets)
			same(t, must(compute.ReadTexels[uint32](t.Context(), images[i])), secrets)
		}
	})
}
