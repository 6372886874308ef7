package processor

import (
	"fmt"
	"math"
	"math/bits"
	"os"
	"strings"
)

// work is a kernel, and plain Go that does the same. Both read a and u, and write c.
type work struct {
	name         string
	size, groups [2]int
	n            int // the length of each buffer
	text         string
	plain        func(a []float32, u []uint32, c []float32)
}

func (w *work) source() string {
	output := "float c[]"
	for name, declaration := range map[string]string{"bins[": "uint bins[]", "quads[": "vec4 quads[]"} {
		if strings.Contains(w.text, name) {
			output = declaration
		}
	}
	return fmt.Sprintf(`#version 430
layout(local_size_x = %d, local_size_y = %d) in;
readonly buffer A { float a[]; }; readonly buffer U { uint u[]; }; buffer C { %s; };
#define MAIN void main()
#define FN
#define SHARED shared
#define GID gl_GlobalInvocationID
#define LID gl_LocalInvocationID
#define WID gl_WorkGroupID
`, w.size[0], w.size[1], output) + w.text
}

// fromTextbook reads one of the kernels that are sized for a GPU, and replaces the sizes in its text.
func fromTextbook(name string, groups [2]int, n int, sizes []string, plain func(a []float32, u []uint32, c []float32)) work {
	text := string(must(os.ReadFile("../conformance/testdata/textbook/" + name + ".k")))
	w := work{name: name, groups: groups, n: n, text: strings.NewReplacer(sizes...).Replace(text), plain: plain}
	must(fmt.Sscanf(text, "// %d %d", &w.size[0], &w.size[1]))
	return w
}

func textbook() []work {
	return []work{
		fromTextbook("digest", [2]int{64, 1}, 1<<16, []string{"4194304u", "4096u"}, digest),
		fromTextbook("matmul", [2]int{8, 8}, 1<<15, []string{"2048u", "128u", "4194304u", "16384u"}, matmul),
		fromTextbook("nbody", [2]int{2, 1}, 1<<11, []string{"131072u", "512u"}, nbody),
		fromTextbook("reduce", [2]int{1024, 1}, 1<<18, nil, reduce),
		fromTextbook("softmax", [2]int{16, 1}, 1<<16, nil, softmax),
		fromTextbook("spmv", [2]int{128, 1}, 1<<18, []string{"4194304u", "16384u"}, spmv),
		fromTextbook("stencil", [2]int{32, 32}, 1<<18, []string{"8192u", "512u"}, stencil),
		fromTextbook("transpose", [2]int{15, 15}, 480*480, []string{"8192u", "480u"}, transpose),
	}
}

func digest(_ []float32, u []uint32, c []float32) {
	rot := func(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }
	for id := range 4096 {
		var w [64]uint32
		for i := range 16 {
			w[i] = u[i*4096+id]
		}
		for i := 16; i < 64; i++ {
			w[i] = w[i-16] + (rot(w[i-15], 7) ^ rot(w[i-15], 18) ^ w[i-15]>>3) + w[i-7] + (rot(w[i-2], 17) ^ rot(w[i-2], 19) ^ w[i-2]>>10)
		}
		seed := func(i uint32) uint32 { return i * 2654435761 }
		h0, h1, h2, h3, h4, h5, h6, h7 := seed(0), seed(1), seed(2), seed(3), seed(4), seed(5), seed(6), seed(7)
		for i := range uint32(64) {
			s := h7 + (rot(h4, 6) ^ rot(h4, 11) ^ rot(h4, 25)) + (h4&h5 ^ ^h4&h6) + i*40503 + w[i]
			t := (rot(h0, 2) ^ rot(h0, 13) ^ rot(h0, 22)) + (h0&h1 ^ h0&h2 ^ h1&h2)
			h0, h1, h2, h3, h4, h5, h6, h7 = s+t, h0, h1, h2, h3+s, h4, h5, h6
		}
		c[id] = float32((h0 ^ h7) >> 24)
	}
}

func matmul(a []float32, _ []uint32, c []float32) {
	const n = 128
	left, right := a[:n*n], a[n*n:]
	for row := range n {
		for col := range n {
			var sum float32
			for k := range n {
				sum += left[row*n+k] * right[k*n+col]
			}
			c[row*n+col] = sum
		}
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func abs(x float32) float32 { return float32(math.Abs(float64(x))) }

func nbody(a []float32, _ []uint32, c []float32) {
	for i := range 512 {
		var ax, ay, az float32
		px, py, pz := a[4*i], a[4*i+1], a[4*i+2]
		for j := range 512 {
			dx, dy, dz := a[4*j]-px, a[4*j+1]-py, a[4*j+2]-pz
			r := 1 / sqrt(dx*dx+dy*dy+dz*dz+0.01)
			s := a[4*j+3] * r * r * r
			ax, ay, az = ax+dx*s, ay+dy*s, az+dz*s
		}
		c[i] = abs(ax) + abs(ay) + abs(az)
	}
}

func reduce(a []float32, _ []uint32, c []float32) {
	for group := range len(a) / 256 {
		var sum float32
		for _, x := range a[group*256:][:256] {
			sum += x
		}
		c[group] = sum
	}
}

func softmax(a []float32, _ []uint32, c []float32) {
	for start := 0; start < len(a); start += 4096 {
		row, out := a[start:][:4096], c[start:][:4096]
		most, sum := row[0], float32(0)
		for _, x := range row {
			if x > most {
				most = x
			}
		}
		for i, x := range row {
			out[i] = float32(math.Exp(float64(x - most)))
			sum += out[i]
		}
		for i := range out {
			out[i] /= sum
		}
	}
}

func spmv(a []float32, u []uint32, c []float32) {
	for r := range uint32(16384) {
		var sum float32
		for k, end := r*16, r*16+8+u[r]%9; k < end; k++ {
			sum += a[k] * a[(r+u[k]%4096)%16384]
		}
		c[r] = sum
	}
}

func stencil(a []float32, _ []uint32, c []float32) {
	const w = 512
	for y := 1; y < w-1; y++ {
		for i := y*w + 1; i < y*w+w-1; i++ {
			c[i] = a[i] + 0.2*(a[i-1]+a[i+1]+a[i-w]+a[i+w]-4*a[i])
		}
	}
}

func transpose(a []float32, _ []uint32, c []float32) {
	const w = 480 // at a power of two, these loops would also thrash the cache
	for y := range w {
		for x := range w {
			c[x*w+y] = a[y*w+x]
		}
	}
}
