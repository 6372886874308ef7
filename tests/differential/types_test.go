package differential

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
)

// sizedKinds are the optional kinds, and the two that they are emulated with.
var sizedKinds = []tree.Kind{tree.Int8, tree.Uint8, tree.Int16, tree.Uint16, tree.Int64, tree.Uint64, tree.Half, tree.Double, tree.Int, tree.Uint}

// sized writes a random program in the optional types. It keeps to operations whose every bit is defined.
type sized struct {
	*rand.Rand
	members []*tree.Type // of the struct Item
}

func (g *sized) oneOf(list ...string) string { return list[g.IntN(len(list))] }

func (g *sized) kind() tree.Kind { return sizedKinds[g.IntN(len(sizedKinds))] }

// place returns a member of an Item, or some of its components, and its type.
func (g *sized) place(item string) (string, *tree.Type) {
	i := g.IntN(len(g.members))
	text, t := fmt.Sprintf("%s.m%d", item, i), g.members[i]
	for t.Class > tree.Vector || t.Class == tree.Vector && g.IntN(3) == 0 {
		text, t = text+"["+g.oneOf("0", "1", "lane & 1u", "lane")+"]", t.Item()
	}
	if t.Class == tree.Vector && g.IntN(3) == 0 {
		return text + ".yx", tree.VectorOf(t.Kind, 2)
	}
	return text, t
}

func (g *sized) value(t *tree.Type, depth int) string {
	x := func() string { return g.value(t, depth-1) }
	switch n := g.IntN(10); {
	case depth == 0 && n == 0:
		return fmt.Sprintf("%v(%dl)", t, g.Int64()>>g.IntN(64)-g.Int64N(3))
	case depth == 0:
		text, from := g.place(g.oneOf("own", "items[lane]", "given[lane]", "given[3u - lane]", "near[lane ^ 1u]"))
		if from.Rows != t.Rows && from.Rows > 1 {
			text += "." + "yxyx"[:t.Rows]
		}
		return fmt.Sprintf("%v(%s)", t, text)
	case n < 2:
		return fmt.Sprintf("%v(%s)", t, g.value(t.WithKind(g.kind()), depth-1))
	case n == 2:
		of := tree.ScalarOf(g.kind())
		return fmt.Sprintf("(%s %s %s ? %s : %s)", g.value(of, depth-1), g.oneOf("<", "<=", ">", ">=", "==", "!="), g.value(of, 0), x(), x())
	case n == 3 && t.Kind.IsFloat():
		return g.oneOf("-", "abs", "floor", "roundEven", "sqrt") + "(" + x() + ")"
	case t.Kind.IsFloat():
		return "(" + x() + g.oneOf(" + ", " - ", " * ", " / ") + x() + ")"
	case n == 3:
		return g.oneOf("-", "~") + "(" + x() + ")"
	case n == 4:
		return g.oneOf("min", "max") + "(" + x() + ", " + x() + ")"
	case n == 5:
		return "(" + x() + g.oneOf(" << ", " >> ") + g.value(tree.ScalarOf(sizedKinds[g.IntN(6)]), 0) + ")"
	}
	return "(" + x() + g.oneOf(" + ", " - ", " * ", " / ", " % ", " & ", " | ", " ^ ") + x() + ")"
}

func sizedProgram(seed uint64) string {
	g := &sized{Rand: rand.New(rand.NewPCG(seed, 0))}
	var members, body strings.Builder
	for i := range 7 {
		t := tree.VectorOf(g.kind(), []int{1, 1, 1, 2, 2, 3, 4}[g.IntN(7)])
		if t.Kind.IsFloat() && t.Rows > 1 && g.IntN(3) == 0 {
			t = tree.MatrixOf(t.Kind, 2, t.Rows)
		} else if g.IntN(4) == 0 {
			t = tree.ArrayOf(t, 3)
		}
		g.members = append(g.members, t)
		fmt.Fprintf(&members, "%v m%d; ", t, i)
	}
	for i := range 6 {
		target, t := g.place([]string{"own", "items[lane]"}[min(i%3, 1)])
		value := g.value(t, 2-t.Rows/3)
		if t.Kind.IsFloat() { // a NaN's bits are not defined
			fmt.Fprintf(&body, "{ %v x = %s; %s = mix(x, %[1]v(7), isnan(x)); }\n", t, value, target)
		} else {
			fmt.Fprintf(&body, "%s %s %s;\n", target, g.oneOf("=", "+=", "*=", "^=", ">>="), value)
		}
	}
	return fmt.Sprintf(`#version 450
		#extension GL_EXT_shader_explicit_arithmetic_types : require
		#extension GL_EXT_scalar_block_layout : require
		layout(local_size_x = 4) in;
		struct Item { %s};
		layout(binding = 0, %s) %s Given { Item given[4]; };
		layout(binding = 1, %s) buffer Items { Item items[]; };
		shared Item near[4];
		void main() {
			uint lane = gl_LocalInvocationIndex;
			Item own = given[lane ^ 2u];
			near[lane] = own;
			barrier();
			%s
		}`, &members, g.oneOf("std140", "std430", "scalar"), g.oneOf("uniform", "readonly buffer"), g.oneOf("std430", "scalar", "scalar, row_major"), &body)
}

func TestRandomProgramsWithEmulatedTypes(t *testing.T) {
	run := func(t *testing.T, on executor, source string) []byte {
		buffers := [][]byte{make([]byte, 4096), make([]byte, 4096)}
		for _, b := range buffers {
			_, _ = rand.NewChaCha8([32]byte{}).Read(b) // it never fails
		}
		if err := on(source, buffers); err != nil {
			t.Fatalf("%v\n%s", err, source)
		}
		return buffers[1]
	}
	for _, selector := range backends.Selectors() {
		t.Run(selector, func(t *testing.T) {
			dev := backends.Lowered(t, selector, "int8,int16,half,int64,double")
			for seeds := range batches(t, 12, 1) {
				source := sizedProgram(seeds[0])
				got := run(t, func(source string, buffers [][]byte) error { return execute(t.Context(), dev, source, buffers) }, source)
				if want := run(t, onDevice(t, "cpu"), source); !bytes.Equal(got, want) {
					t.Fatalf("seed %d differs from the CPU device:\n%s\n got %x\nwant %x", seeds[0], source, got[:512], want[:512])
				}
			}
		})
	}
}
