package conformance

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
	"github.com/tandem-gpu/tandem/tests/internal/spirvval"
)

const coopHeader = typesHeader + `#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#define ROW gl_CooperativeMatrixLayoutRowMajor
#define COLUMN gl_CooperativeMatrixLayoutColumnMajor
#define SUMS(T) coopmat<T, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
`

// coopShape returns a product of halves with float sums, which is the device's own if it has one.
func coopShape(dev *compute.Device) compute.MatrixShape {
	for _, s := range dev.Info().Matrices {
		if s.A == "float16_t" && s.C == "float" {
			return s
		}
	}
	return compute.MatrixShape{M: 8, N: 8, K: 8, A: "float16_t", B: "float16_t", C: "float"}
}

// compileCoop gives a shader the sizes M, N and K, and checks that it uses the device's matrix units if it has that shape.
func compileCoop(t *testing.T, dev *compute.Device, s compute.MatrixShape, source string, options ...compute.CompileOption) *compute.Kernel {
	t.Helper()
	const sizes = "layout(constant_id = 0) const int M = 1; layout(constant_id = 1) const int N = 1; layout(constant_id = 2) const uint K = 1;\n"
	k := compile(t, dev, coopHeader+sizes+source, append(options, compute.Constant("M", s.M), compute.Constant("N", s.N), compute.Constant("K", s.K))...)
	info := dev.Info()
	native, warns := slices.Contains(info.Matrices, s), strings.Contains(fmt.Sprint(k.Warnings()), "cooperative matrices are emulated")
	if k.Program().Features().Has(compute.FeatureCooperativeMatrix) != native || warns != (!native && !info.Interprets) {
		t.Errorf("the device has %v, and for %v the kernel needs %v and warns: %v", info.Matrices, s, k.Program().Features().Names(), k.Warnings())
	}
	if native && os.Getenv(spirvval.Variable) != "" { // Debian's is older than the extension
		spirvval.Validate(t, must(k.Program().SPIRV(shaders.SPIRVOptions{Features: vulkan.All})))
	}
	return k
}

// encode returns whole numbers as a GLSL type.
func encode(glsl string, numbers []int64) (data []byte) {
	for _, n := range numbers {
		bits, size := uint64(n), 4
		switch glsl {
		case "float16_t":
			bits, size = uint64(compute.ToHalf(float32(n))), 2
		case "float":
			bits = uint64(math.Float32bits(float32(n)))
		case "double":
			bits, size = math.Float64bits(float64(n)), 8
		case "int8_t", "uint8_t":
			size = 1
		case "int16_t":
			size = 2
		}
		data = append(data, binary.LittleEndian.AppendUint64(nil, bits)[:size]...)
	}
	return data
}

// A is row-major and B column-major. Every sum is a whole number that its type holds, so its order does not matter.
func TestCooperativeProducts(t *testing.T) {
	const tiles = 3
	type product struct {
		compute.MatrixShape
		scope       string
		invocations int
	}
	of := func(m, n, k int, a, b, c string, saturating bool) compute.MatrixShape {
		return compute.MatrixShape{M: m, N: n, K: k, A: a, B: b, C: c, Saturating: saturating}
	}
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		list := []product{
			{of(16, 8, 16, "float16_t", "float16_t", "float", false), "Subgroup", 64},
			{of(4, 8, 4, "int8_t", "uint8_t", "int", true), "Subgroup", 64},
		}
		if dev.Info().Interprets || os.Getenv("TANDEM_LONG") != "" {
			list = append(list,
				product{of(5, 3, 7, "float", "float16_t", "double", false), "Subgroup", 2},
				product{of(12, 10, 4, "float", "float", "float16_t", false), "Workgroup", 48},
				product{of(8, 8, 4, "uint8_t", "uint8_t", "uint", true), "Subgroup", 64},
				product{of(8, 8, 8, "int8_t", "int8_t", "int16_t", false), "Subgroup", 64})
		}
		for _, s := range dev.Info().Matrices {
			list = append(list, product{s, "Subgroup", 128})
		}
		for _, p := range list {
			t.Run(p.String(), func(t *testing.T) {
				random := rand.New(rand.NewPCG(1, 2))
				draw := func(glsl string, n int) []int64 {
					least, count := int64(-4), int64(9)
					if strings.Contains(p.C, "int") && p.C != "int16_t" {
						least, count = choice[int64](glsl[0] == 'u', 0, -128), 256
					}
					return sequence(tiles*n, func(int) int64 { return least + random.Int64N(count) })
				}
				a, b, c := draw(p.A, p.M*p.K), draw(p.B, p.K*p.N), draw(p.C, p.M*p.N)
				least, most := choice[int64](p.C == "int", math.MinInt32, 0), choice[int64](p.C == "int", math.MaxInt32, math.MaxUint32)
				for i := 0; i+1 < len(c) && (p.C == "int" || p.C == "uint"); i += 3 {
					c[i], c[i+1] = most-9, least+9
				}
				want := sequence(len(c), func(i int) int64 {
					sum, tile := c[i], i/(p.M*p.N)
					for k := range p.K {
						sum += a[i/p.N*p.K+k] * b[(tile*p.N+i%p.N)*p.K+k]
					}
					return choice(p.Saturating, min(max(sum, least), most), sum)
				})
				k := compileCoop(t, dev, p.MatrixShape, fmt.Sprintf(`
					layout(local_size_x = %d) in;
					readonly buffer A { %s a[]; }; readonly buffer B { %s b[]; }; buffer C { %s c[]; };
					const int scope = gl_Scope%s;
					void main() {
						bool whole = scope == gl_ScopeWorkgroup;
						for (uint t = whole ? 0u : gl_SubgroupID; t < 3u; t += whole ? 1u : gl_NumSubgroups) {
							coopmat<%[2]s, scope, M, K, gl_MatrixUseA> x;
							coopmat<%s, scope, K, N, gl_MatrixUseB> y;
							coopmat<%s, scope, M, N, gl_MatrixUseAccumulator> z;
							coopMatLoad(x, a, t * M * K, K, ROW);
							coopMatLoad(y, b, t * K * N, K, COLUMN);
							coopMatLoad(z, c, t * M * N, N, ROW);
							coopMatStore(coopMatMulAdd(x, y, z, %[6]s), c, t * M * N, N, ROW);
						}
					}`, p.invocations, p.A, p.B, p.C, p.scope, choice(p.Saturating, "gl_MatrixOperandsSaturatingAccumulation", "0")))
				sums := upload(t, dev, encode(p.C, c))
				check(t, k.RunGroups(1, 1, 1, compute.Args{"A": upload(t, dev, encode(p.A, a)), "B": upload(t, dev, encode(p.B, b)), "C": sums}))
				holds(t, sums, encode(p.C, want))
			})
		}
	})
}

func TestCooperativeArithmetic(t *testing.T) {
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		s := coopShape(dev)
		k := compileCoop(t, dev, s, `
			layout(local_size_x = 64) in;
			readonly buffer In { float given[]; };
			coherent buffer Out { float results[]; };
			buffer Counts { uint count, strays; };
			struct Pair { float scale; SUMS(float) both[2]; };
			const SUMS(float) three = SUMS(float)(3);
			SUMS(float) total = three * 2;
			void split(Pair p, out SUMS(float) sum, inout SUMS(float) difference) {
				sum = p.both[0] + p.both[1];
				difference -= p.scale * p.both[0];
			}
			SUMS(float) clipped(SUMS(float) m) {
				for (int i = 0; i < m.length(); i++) m[i] = max(m[i], 0.0) + three[0];
				return m;
			}
			void main() {
				if (gl_SubgroupID > 0u) return;
				SUMS(float) x, unset, all[6];
				coopMatLoad(x, given, 0, N, ROW);
				all[1] = SUMS(float)(given[M * N - 1]);
				split(Pair(2.0, SUMS(float)[](x, three)), all[0], all[1]);
				int at = 2;
				all[at] = -x * x / SUMS(float)(4.0);
				all[at++] *= 0.5;
				all[at++] = given[0] < 0.0 ? clipped(x) : unset;
				SUMS(float16_t) rounded = SUMS(float16_t)(x + SUMS(float)(2048.0));
				all[at++] = SUMS(float)(rounded * float16_t(count + 1u));
				total += x + unset;
				total[total.length() + int(strays)] = 1.0;
				all[at] = total;
				for (uint i = 0u; i < 6u; i++) coopMatStore(all[i], results, i * M * N, M, COLUMN);
				subgroupBarrier();
				atomicAdd(count, x.length());
				atomicAdd(strays, uint(x[9999]));
			}`)
		n := s.M * s.N
		given := sequence(n, func(i int) float32 { return float32(i - 20) })
		want := sequence(6*n, func(i int) float32 {
			x := given[i%s.M*s.N+i%n/s.M]
			return []float32{x + 3, given[n-1] - 2*x, -x * x / 8, max(x, 0) + 3, compute.ToHalf(x + 2048).Float32(), x + 6}[i/n]
		})
		results, counts := zeros[float32](t, dev, 6*n), zeros[uint32](t, dev, 2)
		check(t, k.RunGroups(1, 1, 1, compute.Args{"In": upload(t, dev, given), "Out": results, "Counts": counts}))
		holds(t, results, want)
		// A device may give one component to several invocations.
		if got := must(counts.Download(t.Context())); got[0] == 0 || int(got[0])%n != 0 || got[1] != 0 || dev.Info().Matrices == nil && int(got[0]) != n {
			t.Errorf("the invocations hold %d components of %d, and %d past their ends", got[0], n, got[1])
		}
	})
}

func TestCooperativeConversionsRoundThoughTheyAreUndone(t *testing.T) {
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		s := coopShape(dev)
		k := compileCoop(t, dev, s, `
			layout(local_size_x = 64) in;
			readonly buffer In { float given[]; };
			buffer Out { float results[]; };
			void main() {
				if (gl_SubgroupID > 0u) return;
				SUMS(float) x, each;
				coopMatLoad(x, given, 0, N, ROW);
				SUMS(float16_t) rounded = SUMS(float16_t)(x);
				for (int i = 0; i < x.length(); i++) each[i] = float(rounded[i]);
				coopMatStore(SUMS(float)(rounded), results, 0, N, ROW);
				coopMatStore(each, results, M * N, N, ROW);
			}`)
		n := s.M * s.N
		edges := []float32{2049, -2051, 100_000, 0.1, 1e-7, 1e-9}
		given := sequence(n, func(i int) float32 { return edges[i%len(edges)] * float32(1+i/len(edges)) })
		results := zeros[float32](t, dev, 2*n)
		check(t, k.RunGroups(1, 1, 1, compute.Args{"In": upload(t, dev, given), "Out": results}))
		holds(t, results, sequence(2*n, func(i int) float32 { return compute.ToHalf(given[i%n]).Float32() }))
	})
}

// A matrix of halves goes from a buffer through shared memory to a buffer. Whatever their
// elements, it is a copy of bytes, in which what lies past an array's end is zero or is dropped.
func TestCooperativeLoadsAndStores(t *testing.T) {
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		sizes := map[string]int{"float16_t": 2, "uvec4": 16, "uint8_t": 1, "f16vec4": 8, "vec2": 8, "int64_t": 8, "i16vec2": 4, "double": 8}
		chains := [][3]string{{"float16_t", "uvec4", "float16_t"}}
		if dev.Info().Interprets || dev.Info().Matrices != nil || os.Getenv("TANDEM_LONG") != "" {
			chains = append(chains, [3]string{"uint8_t", "f16vec4", "vec2"}, [3]string{"int64_t", "i16vec2", "uint8_t"}, [3]string{"uvec4", choice(dev.Info().Features.Has(compute.FeatureDouble), "double", "vec2"), "uvec4"})
		}
		s := coopShape(dev)
		for _, chain := range chains {
			t.Run(strings.Join(chain[:], ","), func(t *testing.T) {
				k := compileCoop(t, dev, s, fmt.Sprintf(`
					layout(local_size_x = 64) in;
					readonly buffer In { %s from[]; };
					shared %s tiles[2][M * K * 2 / %d];
					buffer Out { uvec4 head; %s to[]; };
					uniform uvec4 where;
					void main() {
						coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA> m;
						uint side = 1u;
						if (gl_SubgroupID == 0u) {
							coopMatLoad(m, from, where.x, where.y, ROW);
							coopMatStore(m, tiles[side++], 0, K * 2 / %[3]d, ROW);
						}
						barrier();
						if (gl_SubgroupID == gl_NumSubgroups - 1u) {
							coopMatLoad(m, tiles[1], 0, K * 2 / %[3]d, ROW);
							coopMatStore(m, to, where.z, where.w, COLUMN);
						}
						if (gl_LocalInvocationIndex == 0u) head.x = side;
					}`, chain[0], chain[1], sizes[chain[1]], chain[2]))
				const length, head = 4096, 16
				in, out := sizes[chain[0]], sizes[chain[2]]
				for name, c := range map[string]struct{ from, fromStride, to, toStride, view int }{ // in bytes
					"aligned": {32, 64, 16, 80, 0}, "ragged": {in, 64 + in, out, 64 + out, 0}, "repeated": {48, 0, 0, 64, 0},
					"past the end": {length - 144, 64, length - 208, 64, 0}, "far": {0, 1 << 28, 1 << 30, 64, 0}, "views": {32, 64, 16, 80, 48},
				} {
					t.Run(name, func(t *testing.T) {
						given, want := tame(c.view+length, 1), tame(c.view+head+length, 2)
						from, to := upload(t, dev, given), upload(t, dev, want)
						for i := range s.M * s.K * 2 {
							row, col, value := i/2/s.K, i/2%s.K, byte(0)
							if at := c.from + row*c.fromStride + 2*col + i%2; at < length {
								value = given[c.view+at]
							}
							if at := c.to + col*c.toStride + 2*row + i%2; at < length {
								want[c.view+head+at] = value
							}
						}
						binary.LittleEndian.PutUint32(want[c.view:], 2)
						check(t, k.RunGroups(1, 1, 1, compute.Args{
							"In": must(from.View(c.view, len(given))), "Out": must(to.View(c.view, len(want))),
							"where": [4]uint32{uint32(c.from / in), uint32(c.fromStride / in), uint32(c.to / out), uint32(c.toStride / out)},
						}))
						holds(t, to, want)
					})
				}
			})
		}
	})
}

// The device's own matrices bring Vulkan's memory model, in which every access that passes data is written another way.
func TestCooperativeMatricesBesideSynchronization(t *testing.T) {
	backends.Each(t, func(t *testing.T, dev *compute.Device) {
		if dev.Info().Matrices == nil {
			return
		}
		s := coopShape(dev)
		for _, options := range [][]compute.CompileOption{nil, {compute.NoGuards()}} {
			k := compileCoop(t, dev, s, `
				layout(local_size_x = 64) in;
				volatile buffer Out { float cells[]; };
				layout(r32f) coherent uniform image2D picture;
				shared uint arrived;
				void main() {
					uint i = gl_LocalInvocationIndex;
					if (i == 0u) arrived = 0u;
					SUMS(float) all[40];
					all[i / 64u + 39u] = SUMS(float)(2.0);
					if (gl_SubgroupID == 0u) coopMatStore(all[39], cells, 0, N, ROW);
					imageStore(picture, ivec2(i, 0), vec4(i));
					memoryBarrier();
					barrier();
					atomicAdd(arrived, 1u);
					barrier();
					cells[M * N + i] = cells[63u - i] + imageLoad(picture, ivec2(63u - i, 0)).x + float(arrived);
				}`, options...)
			picture := must(compute.NewImage(dev, compute.ImageSpec{Format: "r32f", Width: 64, Height: 1}))
			defer picture.Close()
			n := s.M * s.N
			cells := zeros[float32](t, dev, n+64)
			check(t, k.RunGroups(1, 1, 1, compute.Args{"Out": cells, "picture": picture}))
			holds(t, cells, sequence(n+64, func(i int) float32 { return float32(choice(i < n, 2, 2+63-(i-n)+64)) }))
		}
	})
}
