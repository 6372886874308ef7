package library

import (
	"testing"

	"github.com/tandem-gpu/tandem/internal/shaders/hook"
	"github.com/tandem-gpu/tandem/internal/shaders/validate"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// eachInstance calls f with every instance that a call can ask for.
func eachInstance(f func(instance)) {
	seen := map[instance]bool{}
	try := func(file File, result, first *tree.Type) {
		for _, d := range []driver{{known: true}, {branches: true}, {true, true, true}} {
			l := Linker{driver: d}
			if in := l.instantiate(file, result, first); !seen[in] {
				seen[in] = true
				f(in)
			}
		}
	}
	for k := tree.Int; k <= tree.Uint8; k++ {
		t := tree.ScalarOf(k)
		if k.IsInteger() {
			try(Integer, t, t)
			for _, from := range []tree.Kind{tree.Half, tree.Float, tree.Double} {
				try(Conversion, t, tree.ScalarOf(from))
			}
			continue
		}
		for _, file := range []File{Trigonometry, Exponential, Emulation, Float} {
			try(file, t, t)
		}
		for n := 2; n <= 4; n++ {
			try(Matrix, t, tree.MatrixOf(k, n, n))
		}
	}
}

// What the functions compute is checked on devices, in tests/conformance.
func TestEveryInstanceIsFlatAndHasNoLoop(t *testing.T) {
	eachInstance(func(in instance) {
		m := in.check()
		m.Entry = m.Funcs[0]
		if err := validate.Module(m, hook.Flat); err != nil {
			t.Errorf("%+v: %v", in, err)
		}
		for _, fn := range m.Funcs {
			tree.Statements(fn.Body, func(s tree.Stmt) {
				_, loops := s.(*tree.Loop)
				_, branches := s.(*tree.If)
				if loops || branches && !in.branches {
					t.Errorf("%+v: %s has a %T", in, fn.Name, s)
				}
			})
		}
	})
}
