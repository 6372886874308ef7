package eval

import (
	"math"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

func constant(k tree.Kind, cols int, xs ...float64) *tree.Const {
	c := &tree.Const{Node: tree.Node{T: tree.MatrixOf(k, cols, len(xs)/cols)}}
	for _, x := range xs {
		c.Bits = append(c.Bits, FromFloat(k, x))
	}
	return c
}

func vec(xs ...float64) *tree.Const           { return constant(tree.Float, 1, xs...) }
func ivec(xs ...float64) *tree.Const          { return constant(tree.Int, 1, xs...) }
func uvec(xs ...float64) *tree.Const          { return constant(tree.Uint, 1, xs...) }
func bvec(xs ...float64) *tree.Const          { return constant(tree.Bool, 1, xs...) }
func mat(cols int, xs ...float64) *tree.Const { return constant(tree.Float, cols, xs...) }

func expect(t *testing.T, name string, e tree.Expr, want *tree.Const) {
	t.Helper()
	if got, ok := Fold(e); !ok || !slices.EqualFunc(got.Bits, want.Bits, func(a, b uint64) bool {
		return ToFloat(want.T.Kind, a) == ToFloat(want.T.Kind, b)
	}) {
		t.Errorf("%s: got %x, want %x", name, got.Bits, want.Bits)
	}
}

func TestOperators(t *testing.T) {
	i8 := func(x float64) *tree.Const { return constant(tree.Int8, 1, x) }
	for _, c := range []struct {
		x       *tree.Const
		op      tree.Op
		y, want *tree.Const
	}{
		{ivec(-7, 7, 5, math.MinInt32), tree.Div, ivec(2, -2, 0, -1), ivec(-3, -3, 5, math.MinInt32)},
		{ivec(-7, 7, 5), tree.Rem, ivec(2, 4, 0), ivec(-1, 3, 0)},
		{ivec(-8, 8), tree.Shr, uvec(1), ivec(-4, 4)},
		{uvec(0x80000000), tree.Shr, ivec(31), uvec(1)},
		{uvec(0), tree.Sub, uvec(1), uvec(math.MaxUint32)},
		{i8(100), tree.Add, i8(100), i8(-56)},
		{ivec(-1), tree.Lt, ivec(0), bvec(1)},
		{vec(math.NaN(), 1), tree.Ne, vec(math.NaN(), 1), bvec(1)},
		{vec(0), tree.Eq, vec(math.Copysign(0, -1)), bvec(1)},
		{bvec(1), tree.Xor, bvec(1), bvec(0)},
		{mat(2, 1, 2, 3, 4, 5, 6), tree.Mul, vec(1, 10), vec(41, 52, 63)},
		{vec(1, 10, 100), tree.Mul, mat(2, 1, 2, 3, 4, 5, 6), vec(321, 654)},
		{mat(2, 1, 2, 3, 4), tree.Mul, mat(2, 5, 6, 7, 8), mat(2, 23, 34, 31, 46)},
		{vec(2), tree.Mul, mat(2, 1, 2, 3, 4), mat(2, 2, 4, 6, 8)},
	} {
		expect(t, string(c.op), &tree.Binary{Node: c.want.Node, Op: c.op, X: c.x, Y: c.y}, c.want)
	}
}

func named(name string) tree.Function {
	for fn := range tree.Functions() {
		if fn.String() == name {
			return fn
		}
	}
	return tree.NoFunction
}

func TestBuiltins(t *testing.T) {
	for name, c := range map[string][]tree.Expr{ // the result, then the arguments
		"mod":             {vec(2, 1), vec(-1, 7), vec(3)},
		"mix":             {vec(1, 4), vec(1, 2), vec(3, 4), bvec(0, 1)},
		"step":            {vec(0, 1), vec(2), vec(1, 2)},
		"smoothstep":      {vec(0.5), vec(1), vec(3), vec(2)},
		"round":           {vec(2, -4), vec(2.5, -3.5)},
		"clamp":           {ivec(-1, 2), ivec(-5, 9), ivec(-1), ivec(2)},
		"atan":            {vec(math.Pi / 2), vec(1), vec(0)},
		"ldexp":           {vec(0.75), vec(3), ivec(-2)},
		"cross":           {vec(-3, 6, -3), vec(1, 2, 3), vec(4, 5, 6)},
		"normalize":       {vec(0.6, 0.8), vec(3, 4)},
		"refract":         {vec(0, 0), vec(1, 0), vec(0, 1), vec(2)},
		"inverse":         {mat(3, -24, 18, 5, 20, -15, -4, -5, 4, 1), mat(3, 1, 2, 3, 0, 1, 4, 5, 6, 0)},
		"transpose":       {mat(3, 1, 4, 2, 5, 3, 6), mat(2, 1, 2, 3, 4, 5, 6)},
		"outerProduct":    {mat(2, 1, 2, 3, 10, 20, 30), vec(1, 2, 3), vec(1, 10)},
		"bitfieldExtract": {ivec(-1, 7), ivec(0xF0, 0x70), ivec(4), ivec(4)},
		"bitfieldInsert":  {uvec(0xF5F), uvec(0xFFF), uvec(0x35), ivec(4), ivec(4)},
		"findMSB":         {ivec(-1, -1, 2, 1), ivec(0, -1, 4, -4)},
		"findLSB":         {ivec(-1, 2), uvec(0, 12)},
		"packSnorm4x8":    {uvec(0x7F00817F), vec(1, -1, 0, 2)},
		"unpackHalf2x16":  {vec(1, -2), uvec(0xC0003C00)},
		"packDouble2x32":  {constant(tree.Double, 1, 1), uvec(0, 0x3FF00000)},
		"floatBitsToUint": {uvec(0x3F800000), vec(1)},
		"lessThan":        {bvec(1, 0), uvec(1, math.MaxUint32), uvec(2, 2)},
	} {
		expect(t, name, tree.NewBuiltin(named(name), c[0].Type(), c[1:]...), c[0].(*tree.Const))
	}
}

func TestShapes(t *testing.T) {
	mat3 := tree.MatrixOf(tree.Float, 3, 3)
	expect(t, "resize", tree.NewConstruct(mat3, mat(2, 1, 2, 3, 4)), mat(3, 1, 2, 0, 3, 4, 0, 0, 0, 1))
	expect(t, "diagonal", tree.NewConstruct(mat3, vec(2)), mat(3, 2, 0, 0, 0, 2, 0, 0, 0, 2))
	expect(t, "spare", tree.NewConstruct(tree.VectorOf(tree.Float, 3), vec(1), vec(2, 3, 4)), vec(1, 2, 3))
	expect(t, "column", tree.NewIndex(mat(2, 1, 2, 3, 4), tree.NewInt(1)), vec(3, 4))
	expect(t, "swizzle", tree.NewSwizzle(vec(1, 2, 3), 2, 0), vec(3, 1))
	expect(t, "saturate", tree.NewConvert(tree.Int, vec(-1.9, 1e20)), ivec(-1, 2147483520)) // as WGSL has it
	expect(t, "keep bits", tree.NewConvert(tree.Uint, ivec(-1)), uvec(math.MaxUint32))
}

func TestWhatDoesNotFold(t *testing.T) {
	for name, e := range map[string]tree.Expr{
		"index":    tree.NewIndex(vec(1, 2), tree.NewInt(-1)),
		"subgroup": tree.NewBuiltin(named("subgroupAdd"), vec(1).T, vec(1)),
		"barrier":  tree.NewBuiltin(tree.FnBarrier, tree.VoidType),
		"variable": tree.NewUnary(tree.Sub, tree.NewRef(&tree.Var{Type: vec(1).T})),
	} {
		if _, ok := Fold(e); ok {
			t.Errorf("%s was folded", name)
		}
	}
}
