package conformance

import (
	"math"
	"math/big"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
)

// fused is a * b + c, rounded once.
func fused(a, b, c float32) float32 {
	exact := func(x float32) *big.Float { return big.NewFloat(float64(x)).SetPrec(600) }
	sum := exact(a)
	r, _ := sum.Add(sum.Mul(sum, exact(b)), exact(c)).Float32()
	return r
}

// Each shader stores in r what it makes of the floats a, b and c. Go rounds at each conversion to float32.
func TestPrecise(t *testing.T) {
	lost := func(a, b, _ float32) float32 {
		s := a + b
		back := s - a
		return (a - (s - back)) + (b - back)
	}
	rounded := func(a, _, _ float32) float32 { return float32(a+12582912) - 12582912 }
	unfused := func(a, b, c float32) float32 { return float32(a*b) - float32(b*(a+c*0x1p-20)) }
	kahan := func(a, b, c float32) float32 {
		sum, carry := a, float32(0)
		for range 50 {
			y := b - carry
			next := sum + y
			sum, carry, b = next, (next-sum)-y, b+c
		}
		return sum
	}
	const twoSum = "float s = a + b, back = s - a;"
	const residue = "(a - (s - back)) + (b - back)"
	cases := []struct {
		name, top, body string
		want            func(a, b, c float32) float32
	}{
		{"what feeds a variable", "", twoSum + "precise float e = " + residue + "; r = e;", lost},
		{"declared precise later", "", twoSum + "float e; precise e; e = " + residue + "; r = e;", lost},
		{"global", "precise float e;", twoSum + "e = " + residue + "; r = e;", lost},
		{"shared", "shared precise float e[64];", twoSum + "e[gl_LocalInvocationIndex] = " + residue + "; r = e[gl_LocalInvocationIndex];", lost},
		{"large array", "", twoSum + "precise float e[4096]; e[row] = " + residue + "; r = e[row + uint(c * 1e-9)];", lost},
		{"result", "precise float f(float a, float b) { " + twoSum + " return " + residue + "; }", "r = f(a, b);", lost},
		{"result in a prototype", "precise float f(float a); float f(float a) { return (a + 12582912.0) - 12582912.0; }", "r = f(a);", rounded},
		{"out parameter", "void f(float a, float b, precise out float e) { " + twoSum + " e = " + residue + "; }", "f(a, b, r);", lost},
		{"in parameter", "float f(precise float e) { return e; }", twoSum + "r = f(" + residue + ");", lost},
		{"through a call", "float sum(float x, float y) { return x + y; }", "precise float e = sum(sum(a, 12582912.0), -12582912.0); r = e;", rounded},
		{"struct member", "struct Pair { float high; precise float low; };", twoSum + "Pair p; p.low = " + residue + "; r = p.low;", lost},
		{"struct constructor", "struct Pair { float high; precise float low; };", twoSum + "r = Pair(s, " + residue + ").low;", lost},
		{"block member", "", twoSum + "exact[row] = " + residue + "; r = exact[row];", lost},
		{"vector", "", "vec2 x = vec2(b, a), y = vec2(c, b); precise vec2 s = x + y, back = s - x, e = (x - (s - back)) + (y - back); r = e.y;", lost},
		{"matrix", "", "mat2 x = mat2(b, a, c, c); precise mat2 e = (x + 12582912.0) - 12582912.0; r = e[0][1];", rounded},
		{"constants", "", "precise float e = (a + 12582912.0) - 12582912.0; r = e;", rounded},
		{"compound assignment", "", "precise float e = a; e += 12582912.0; e -= 12582912.0; r = e;", rounded},
		{"increment", "", "precise float e = a; e++; e--; r = e;", func(a, _, _ float32) float32 { return float32(a+1) - 1 }},
		{"products", "", "precise float e = a * b - b * (a + c / 1048576.0); r = e;", unfused},
		{"dot", "", "precise float e = dot(vec2(a, -b), vec2(b, a + c / 1048576.0)); r = e;", unfused},
		{"matrix product", "", "precise vec2 e = mat2(a, 1, -b, 1) * vec2(b, a + c / 1048576.0); r = e.x;", unfused},
		{"cross", "", "precise vec3 e = cross(vec3(a, b, 1), vec3(a + c / 1048576.0, b, 1)); r = e.z;", unfused},
		{"two-product", "", "precise float p = a * b, e = fma(a, b, -p); r = e;", func(a, b, _ float32) float32 { return fused(a, b, -(a * b)) }},
		{"fma", "", "precise vec2 e = fma(vec2(a), vec2(b), vec2(1, c)); r = e.y;", fused},
		{"fma just off a tie", "", "precise float e = fma(1.0 + 1.0 / 4096.0 + a * 0.0, 1.0 + 1.0 / 4096.0, c * 1e-20); r = e;",
			func(_, _, c float32) float32 { return fused(1+1.0/4096, 1+1.0/4096, c*1e-20) }},
		{"Dekker's split", "", "precise float t = a * 4097.0, high = t - (t - a); r = high;", func(a, _, _ float32) float32 {
			t := float32(a * 4097)
			return t - (t - a)
		}},
		{"Kahan's sum", "", `precise float sum = a; float carry = 0.0;
			for (int i = 0; i < 50; i++) { float y = b - carry, next = sum + y; carry = (next - sum) - y; sum = next; b += c; }
			r = sum;`, kahan},
		{"double", "", "precise double e = (double(a) + 6755399441055744.0lf) - 6755399441055744.0lf; r = float(e);",
			func(a, _, _ float32) float32 { return float32(math.RoundToEven(float64(a))) }},
		{"doubles less two products", "", "double k = round(1000.0lf * a); precise double e = (double(a) - k * 0.0009765625lf) - k * 2.34375e-5lf; r = float(unpackDouble2x32(e).x >> 8);",
			func(a, _, _ float32) float32 {
				k := math.RoundToEven(1000 * float64(a))
				return float32(uint32(math.Float64bits(float64(float64(a)-k*0x1p-10)-float64(k*2.34375e-5))) >> 8)
			}},
		{"two-product of doubles", "", "precise double x = double(a) * b, y = double(b) * c, p = x * y, e = fma(x, y, -p); r = float(e);",
			func(a, b, c float32) float32 {
				x, y := float64(a)*float64(b), float64(b)*float64(c)
				return float32(math.FMA(x, y, -float64(x*y)))
			}},
	}
	const n = 256
	inputs := sequence(3*n, func(i int) float32 { return float32(math.Sin(float64(i*i+1)) * math.Exp2(float64(i*7%23-8))) })
	each(t, func(t *testing.T, dev *compute.Device) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				source := `layout(local_size_x = 64) in;
					readonly buffer In { float inputs[]; }; buffer Out { precise float exact[256]; float results[]; }; ` + c.top + `
					void main() {
						uint row = gl_GlobalInvocationID.x;
						float a = inputs[3u * row], b = inputs[3u * row + 1u], c = inputs[3u * row + 2u], r;
						` + c.body + `
						results[row] = r;
					}`
				want := sequence(n, func(i int) float32 { return c.want(inputs[3*i], inputs[3*i+1], inputs[3*i+2]) })
				for _, k := range []*compute.Kernel{compile(t, dev, source), compile(t, dev, source, compute.NoGuards())} {
					out := zeros[float32](t, dev, 2*n)
					check(t, k.Run(n, compute.Args{"In": upload(t, dev, inputs), "Out": out}))
					same(t, must(out.Download(t.Context()))[n:], want)
				}
			})
		}
	})
}
