package steps_test

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// effort returns the first number, or with TANDEM_LONG the second.
func effort(usual, long int) int {
	if os.Getenv("TANDEM_LONG") != "" {
		return long
	}
	return usual
}

func allOf(k tree.Kind) uint64 {
	if k == tree.Bool {
		return 1
	}
	return math.MaxUint64 >> (64 - 8*k.Size())
}

// edges returns the scalars at which steps change their ways.
func edges(k tree.Kind) (list []uint64) {
	all := allOf(k)
	if !k.IsFloat() {
		for _, n := range []uint64{0, 3, 7, 8, 10, 16, 32, 64, 127, 1023, 1 << 15, 1 << 24, 1 << 31, 1 << 32, 1 << 53, 1<<62 + 1<<38, 1<<63 + 1<<39, 1 << 63} {
			list = append(list, n&all, -n&all, (n+1)&all, (n-1)&all)
		}
	} else {
		for _, f := range []float64{
			0, 0x1p-1022, 0x1p-126, 0x1p-25, 0x1p-14, 0.5, 1, 1 + 0x1p-11, 2, 2.5, 3, math.Pi, 88.72284, 103.97208, 128, 150, 256, 65520,
			0x1p24, 0x1p31, 0x1p32, 0x1p63, 0x1p64, math.Inf(1),
		} {
			n := eval.FromFloat(k, f)
			list = append(list, n, n^(all/2+1), n+1, (n-1)&all, (n-1)&all^(all/2+1))
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// random returns any bits, a number of any size, or one such as programs have.
func random(r *rand.Rand, k tree.Kind) uint64 {
	switch way := r.IntN(4); {
	case way == 0:
		return r.Uint64() & allOf(k)
	case !k.IsFloat():
		return uint64(int64(r.Uint64())>>(63-r.IntN(8*k.Size()))) & allOf(k)
	case way == 1:
		return eval.FromFloat(k, float64(r.IntN(4096)-1024)/float64(int(1)<<r.IntN(8)))
	}
	return eval.FromFloat(k, math.Ldexp(r.NormFloat64(), r.IntN(12)-6))
}

// domain returns the bits that an operand may have. Unpacking masks a channel before it converts it.
func (u use) domain() uint64 {
	switch {
	case !strings.HasPrefix(u.Name, "from"):
		return math.MaxUint64
	case strings.HasSuffix(u.Name, "8"):
		return math.MaxUint8
	}
	return math.MaxUint16
}

// columns returns operands that have the edges of the first operand, with those of the second if all pairs are wanted, and then n random rows.
func (u use) columns(r *rand.Rand, pairs bool, n int) (columns [][]uint64) {
	first := len(edges(u.Kind))
	ordered := first
	if pairs && u.arity() > 1 {
		ordered *= len(edges(u.operands[1]))
	}
	for i, k := range u.operands[:u.arity()] {
		c, special := column((ordered+n+31)&^31), edges(k)
		for item := range c {
			switch {
			case item < ordered && i == 0:
				c[item] = special[item%first]
			case item < ordered && i == 1 && pairs:
				c[item] = special[item/first]
			case item < ordered || r.IntN(8) == 0:
				c[item] = special[r.IntN(len(special))]
			default:
				c[item] = random(r, k)
			}
			c[item] &= u.domain()
		}
		columns = append(columns, c)
	}
	return columns
}

// check holds the code of a step to its function, and returns how many lanes asked that function.
func check(t *testing.T, target lir.Target, width int, step eval.Step, sources []source, columns ...[]uint64) int {
	t.Helper()
	k, results, f := newKernel(t, target, width, step, sources), column(len(columns[0])), step.Func()
	defer k.code.Release()
	k.run(append([][]uint64{results}, columns...)...)
	isNaN := func(bits uint64) bool {
		return bits <= allOf(step.Result) && math.IsNaN(eval.ToFloat(step.Result, bits))
	}
	for item, got := range results {
		var args [3]uint64
		for i, s := range sources {
			args[i] = s.given(columns[i], item, width)
		}
		if want := f(args[0], args[1], args[2]); got != want && (!isNaN(got) || !isNaN(want)) {
			t.Fatalf("%T, %d lanes, %+v: %v of %#x is %#x, want %#x", target, width, sources, step, args[:len(sources)], got, want)
		}
	}
	return k.asked
}

func TestEveryStepGivesTheBitsOfEval(t *testing.T) {
	uses, missed := allUses()
	if !slices.Equal(missed, []string{"pack8", "unpack64"}) { // these two have no overloads
		t.Errorf("found no valid call of %v", missed)
	}
	t.Logf("%d steps", len(uses))
	for _, u := range uses {
		t.Run(u.String(), func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			many, few := u.columns(r, true, effort(2000, 200_000)), u.columns(r, false, effort(64, 2000))
			for _, target := range targets() {
				try := func(width int, columns [][]uint64, sources ...source) {
					t.Helper()
					check(t, target, width, u.Step, append(sources, source{}, source{}, source{})[:u.arity()], columns...)
				}
				try(16, many)
				try(1, few)
				try(32, few, source{uniform: true})
				try(8, few, source{}, source{uniform: true}, source{uniform: true})
				try(4, few, source{short: true}, source{short: true})
				for i := range u.arity() {
					// Most of the shorter forms are for a constant second operand.
					constants := edges(u.operands[i])
					if r.Shuffle(len(constants), func(a, b int) { constants[a], constants[b] = constants[b], constants[a] }); !hasShorterForms(u, i) {
						constants = constants[:min(len(constants), effort(2, 1000))]
					}
					for _, bits := range constants {
						try(8, few, append(make([]source, i), source{constant: true, bits: bits})...)
					}
				}
			}
		})
	}
}

func hasShorterForms(u use, operand int) bool {
	return operand == 1 && u.Kind.Size() >= 4 && u.operands[1] == u.Kind && slices.Contains(strings.Fields("/ % mod pow min max << >>"), u.Name)
}

// TestOrdinaryOperandsStayInVectors also shows that the test above has tried the vector code, and not eval against itself.
func TestOrdinaryOperandsStayInVectors(t *testing.T) {
	const n = 2048
	r := rand.New(rand.NewPCG(3, 4))
	uses, _ := allUses()
	for _, u := range uses {
		var columns [][]uint64
		for _, k := range u.operands[:u.arity()] {
			c := column(n)
			for item := range c {
				if c[item] = r.Uint64N(100) & allOf(k); k.IsFloat() {
					c[item] = eval.FromFloat(k, 0.99*r.Float64())
				}
			}
			columns = append(columns, c)
		}
		if asked := check(t, targets()[0], 16, u.Step, make([]source, u.arity()), columns...); asked > n/100 {
			t.Errorf("%s asked Go for %d of %d lanes", u, asked, n)
		}
	}
	for name, cases := range map[string][][2]float64{
		"exp": {{0}, {-200}, {-1e30}, {math.Inf(-1)}, {-95}, {1000}}, "exp2": {{0}, {5}, {-200}}, "log": {{0}, {1}, {-1}}, "log2": {{0}, {1}, {8}},
		"sin": {{0}, {1e-30}, {1e6}}, "cos": {{0}}, "tan": {{0}}, "tanh": {{0}, {50}, {-1e30}}, "atan": {{0}, {1}}, "asin": {{0}, {1}}, "acos": {{1}, {-1}},
		"pow": {{0, 2.2}, {0, 0}, {1, 7}, {2, 10}, {-1, 3}, {0.5, 1000}}, "atan2": {{0, 0}, {0, 1}, {1, 0}, {0, -1}}, "mod": {{0, 1}, {-6, 3}, {-1e-30, 1}},
	} {
		for _, c := range cases {
			x, y := column(1), column(1)
			x[0], y[0] = eval.FromFloat(tree.Float, c[0]), eval.FromFloat(tree.Float, c[1])
			if check(t, targets()[0], 1, floatStep(name), make([]source, 2), x, y) > 0 {
				t.Errorf("%s of %v asked Go", name, c)
			}
		}
	}
}

func floatStep(name string) eval.Step {
	return eval.Step{Name: name, Kind: tree.Float, Result: tree.Float}
}

// sweep checks a function of one operand at so many evenly spaced bit patterns, and returns how many asked Go.
func sweep(t *testing.T, step eval.Step, first, stride uint64, count int) (asked int) {
	t.Helper()
	c := column(min(count, 1<<20))
	for range count / len(c) {
		for item := range c {
			c[item], first = first&allOf(step.Kind), first+stride
		}
		asked += check(t, targets()[0], 16, step, []source{{}}, c)
	}
	return asked
}

// The code does the same to x and to 4x, so these are all the cases but for the ends of the range.
func TestInverseRootOfEverySignificand(t *testing.T) {
	sweep(t, floatStep("inversesqrt"), uint64(math.Float32bits(1)), 1, 1<<24)
}

func TestEveryStoredChannel(t *testing.T) {
	for _, name := range strings.Fields("fromUnorm8 fromSnorm8 fromUnorm16 fromSnorm16 fromHalf16") {
		step := eval.Step{Name: name, Kind: tree.Uint, Result: tree.Float}
		sweep(t, step, 0, 1, int(use{Step: step}.domain())+1)
	}
}

var elementary = strings.Fields("inversesqrt exp exp2 log log2 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh")

func TestElementaryFunctionsAcrossTheirRange(t *testing.T) {
	for _, name := range elementary {
		t.Run(name, func(t *testing.T) {
			sweep(t, eval.Step{Name: name, Kind: tree.Half, Result: tree.Half}, 0, 1, 1<<16)
			count := effort(1<<17, 1<<26)
			t.Logf("%d of %d asked Go", sweep(t, floatStep(name), 0, uint64(1<<32/count-1), count), count)
		})
	}
}

// Errors grow with the exponent, so these powers spread over all the floats, from bases of any size and from those near 1.
func TestPowersAcrossTheirRange(t *testing.T) {
	r, x, y := rand.New(rand.NewPCG(5, 6)), column(1<<17), column(1<<17)
	for range effort(1, 256) {
		for item := range x {
			log := math.Ldexp(r.NormFloat64(), r.IntN(13)-7)
			x[item], y[item] = eval.FromFloat(tree.Float, math.Exp2(log)), eval.FromFloat(tree.Float, (280*r.Float64()-151)/log)
		}
		check(t, targets()[0], 16, floatStep("pow"), make([]source, 2), x, y)
	}
}
