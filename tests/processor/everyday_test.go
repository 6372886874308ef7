package processor

import "math"

// everyday returns kernels of other common kinds. Those that count write integers, which the checks read as they are.
func everyday() []work {
	row := func(name string, invocations, n int, text string, plain func(a []float32, u []uint32, c []float32)) work {
		return work{name, [2]int{64, 1}, [2]int{invocations / 64, 1}, n, text, plain}
	}
	square := func(name string, side int, text string, plain func(a []float32, u []uint32, c []float32)) work {
		return work{name, [2]int{8, 8}, [2]int{side / 8, side / 8}, side * side, text, plain}
	}
	return []work{
		square("mandelbrot", 128, `MAIN { precise vec2 p = vec2(GID.xy) / 64.0 - vec2(1.5, 1.0), z = vec2(0.0); int i = 0;
			for (; i < 100 && z.x * z.x + z.y * z.y < 4.0; i++) z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + p;
			c[GID.y * 128u + GID.x] = float(i); }`, mandelbrot),
		row("hash", 1<<18, 1<<18, `MAIN { uint h = u[GID.x];
			h ^= h >> 16; h *= 0x85EBCA6Bu; h ^= h >> 13; h *= 0xC2B2AE35u; h ^= h >> 16; c[GID.x] = float(h >> 8); }`, hash),
		row("histogram", 1<<18, 1<<18, `MAIN { atomicAdd(bins[u[GID.x] >> 24], 1u); }`, histogram),
		{"sharedHistogram", [2]int{256, 1}, [2]int{16, 1}, 1 << 18, `SHARED uint own[256];
			MAIN { own[LID.x] = 0u; barrier();
			for (uint i = GID.x; i < u.length(); i += 4096u) atomicAdd(own[u[i] >> 24], 1u);
			barrier(); atomicAdd(bins[LID.x], own[LID.x]); }`, histogram},
		row("saxpy", 1<<16, 1<<16, `MAIN { if (GID.x < c.length()) c[GID.x] = 2.5 * a[GID.x] + c[GID.x]; }`, saxpy),
		row("quads", 1<<14, 1<<16, `MAIN { uint i = 4u * GID.x; vec4 v = normalize(vec4(a[i], a[i + 1u], a[i + 2u], a[i + 3u]));
			quads[GID.x] = v; }`, quads),
		row("naiveProduct", 1<<14, 1<<15, `MAIN { uint n = uint(a.length()) / 256u, row = GID.x / n, col = GID.x % n; float s = 0.0;
			for (uint k = 0u; k < n; k++) s += a[row * n + k] * a[n * n + k * n + col];
			c[GID.x] = s; }`, fromTextbook("matmul", 128).plain),
		square("blur", 256, `MAIN { float s = 0.0;
			for (int y = -2; y <= 2; y++) for (int x = -2; x <= 2; x++) { ivec2 p = clamp(ivec2(GID.xy) + ivec2(x, y), 0, 255); s += a[p.y * 256 + p.x]; }
			c[GID.y * 256u + GID.x] = s / 25.0; }`, blur),
		row("collatz", 1<<13, 1<<13, `MAIN { uint n = GID.x + 1u, steps = 0u;
			while (n != 1u) { if (n % 2u == 0u) n /= 2u; else n = 3u * n + 1u; steps++; }
			c[GID.x] = float(steps); }`, collatz),
		row("functions", 1<<14, 1<<14, `MAIN { float x = a[GID.x] + 0.5; c[GID.x] = sqrt(-log(x / 2.0)) * cos(x) + pow(x, 2.2); }`, functions),
	}
}

func mandelbrot(_ []float32, _ []uint32, c []float32) {
	for i := range c {
		px, py := float32(i%128)/64-1.5, float32(i/128)/64-1
		var x, y float32
		n := 0
		for ; n < 100 && float32(x*x)+float32(y*y) < 4; n++ { // the conversions forbid fusing
			x, y = float32(x*x)-float32(y*y)+px, float32(2*x*y)+py
		}
		c[i] = float32(n)
	}
}

func hash(_ []float32, u []uint32, c []float32) {
	for i, h := range u {
		h = (h ^ h>>16) * 0x85EBCA6B
		h = (h ^ h>>13) * 0xC2B2AE35
		c[i] = float32((h ^ h>>16) >> 8)
	}
}

func histogram(_ []float32, u []uint32, c []float32) {
	var bins [256]uint32
	for _, x := range u {
		bins[x>>24]++
	}
	for i, n := range bins {
		c[i] = math.Float32frombits(n)
	}
}

func saxpy(a []float32, _ []uint32, c []float32) {
	for i, x := range a {
		c[i] += 2.5 * x
	}
}

func quads(a []float32, _ []uint32, c []float32) {
	for i := 0; i < len(a); i += 4 {
		v, out := a[i:i+4], c[i:i+4]
		length := float32(math.Sqrt(float64(v[0]*v[0] + v[1]*v[1] + v[2]*v[2] + v[3]*v[3])))
		out[0], out[1], out[2], out[3] = v[0]/length, v[1]/length, v[2]/length, v[3]/length
	}
}

func blur(a []float32, _ []uint32, c []float32) {
	for i := range c {
		var sum float32
		for y := i/256 - 2; y <= i/256+2; y++ {
			for x := i%256 - 2; x <= i%256+2; x++ {
				sum += a[min(max(y, 0), 255)*256+min(max(x, 0), 255)]
			}
		}
		c[i] = sum / 25
	}
}

func collatz(_ []float32, _ []uint32, c []float32) {
	for i := range c {
		steps := 0
		for n := uint32(i + 1); n != 1; steps++ {
			if n%2 == 0 {
				n /= 2
			} else {
				n = 3*n + 1
			}
		}
		c[i] = float32(steps)
	}
}

func functions(a []float32, _ []uint32, c []float32) {
	for i, x := range a {
		x := float64(x + 0.5)
		c[i] = float32(math.Sqrt(-math.Log(x/2))*math.Cos(x) + math.Pow(x, 2.2))
	}
}
