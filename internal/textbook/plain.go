package textbook

import (
	"math"
	"math/bits"
	"slices"
)

// Each of these does the rows from from up to to of the kernel of its name, at size n.

func digest(n int, _ []float32, u []uint32, c []float32, from, to int) {
	rot := func(x uint32, n int) uint32 { return bits.RotateLeft32(x, -n) }
	for id := from; id < to; id++ {
		var w [64]uint32
		for i := range 16 {
			w[i] = u[i*n+id]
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

func matmul(n int, a []float32, _ []uint32, c []float32, from, to int) {
	left, right := a[:n*n], a[n*n:]
	for row := from; row < to; row++ {
		for col := range n {
			var sum float32
			for k := range n {
				sum += left[row*n+k] * right[k*n+col]
			}
			c[row*n+col] = sum
		}
	}
}

func abs(x float32) float32 { return float32(math.Abs(float64(x))) }

func nbody(n int, a []float32, _ []uint32, c []float32, from, to int) {
	for i := from; i < to; i++ {
		var ax, ay, az float32
		px, py, pz := a[4*i], a[4*i+1], a[4*i+2]
		for j := range n {
			dx, dy, dz := a[4*j]-px, a[4*j+1]-py, a[4*j+2]-pz
			r := 1 / float32(math.Sqrt(float64(dx*dx+dy*dy+dz*dz+0.01)))
			s := a[4*j+3] * r * r * r
			ax, ay, az = ax+dx*s, ay+dy*s, az+dz*s
		}
		c[i] = abs(ax) + abs(ay) + abs(az)
	}
}

func reduce(_ int, a []float32, _ []uint32, c []float32, from, to int) {
	for group := from; group < to; group++ {
		var sum float32
		for _, x := range a[group*256:][:256] {
			sum += x
		}
		c[group] = sum
	}
}

func softmax(_ int, a []float32, _ []uint32, c []float32, from, to int) {
	for start := from * 4096; start < to*4096; start += 4096 {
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

func spmv(n int, a []float32, u []uint32, c []float32, from, to int) {
	last := uint32(n - 1) // n is a power of two
	for r := uint32(from); r < uint32(to); r++ {
		var sum float32
		for k, end := r*16, r*16+8+u[r]%9; k < end; k++ {
			sum += a[k] * a[(r+u[k]%4096)&last]
		}
		c[r] = sum
	}
}

func stencil(w int, a []float32, _ []uint32, c []float32, from, to int) {
	for y := max(from, 1); y < min(to, w-1); y++ {
		for i := y*w + 1; i < y*w+w-1; i++ {
			c[i] = a[i] + 0.2*(a[i-1]+a[i+1]+a[i-w]+a[i+w]-4*a[i])
		}
	}
}

func transpose(w int, a []float32, _ []uint32, c []float32, from, to int) {
	for y := from; y < to; y++ {
		for x := range w {
			c[x*w+y] = a[y*w+x]
		}
	}
}

func scan(_ int, a []float32, _ []uint32, c []float32, from, to int) {
	for start := from * 256; start < to*256; start += 256 {
		var sum float32
		for i := start; i < start+256; i++ {
			sum += a[i]
			c[i] = sum
		}
	}
}

func median(_ int, a []float32, _ []uint32, c []float32, from, to int) {
	for i := from; i < to; i++ {
		v := [16]float32(a[16*i:])
		slices.Sort(v[:])
		c[i] = v[8]
	}
}

func tally(_ int, _ []float32, u []uint32, c []float32, from, to int) {
	for group := from; group < to; group++ {
		var bins [256]uint32
		for _, x := range u[group*16384:][:16384] {
			bins[x>>24]++
		}
		for i, count := range bins {
			c[group*256+i] = float32(count)
		}
	}
}

func nearest(_ int, a []float32, _ []uint32, c []float32, from, to int) {
	for i := from; i < to; i++ {
		p, best := [4]float32(a[4*i:]), float32(1e30)
		for k := range 64 {
			q := [4]float32(a[4*k:])
			x, y, z, w := p[0]-q[0], p[1]-q[1], p[2]-q[2], p[3]-q[3]
			if d := x*x + y*y + z*z + w*w; d < best {
				best = d
			}
		}
		c[i] = best
	}
}
