package jit

import (
	"encoding/binary"
	"math"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/portable"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/texture"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// pair is a shader for the interpreter, and for each target that runs here.
type pair struct {
	source      *shaders.Program
	interpreted *vm.Program
	compiled    []*Program
}

func newPair(t *testing.T, source string) *pair {
	t.Helper()
	parsed, err := shaders.Parse("test.comp", source, shaders.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p := &pair{source: parsed}
	if p.interpreted, err = vm.Compile(parsed, 0); err != nil {
		t.Fatal(err)
	}
	for _, target := range []lir.Target{Native(), portable.Target{}} {
		if target != nil {
			compiled := New(parsed, target)
			t.Cleanup(compiled.Release)
			p.compiled = append(p.compiled, compiled)
		}
	}
	return p
}

// callsInterpreter reports whether any of the code so far does.
func (p *pair) callsInterpreter() bool {
	for _, v := range p.compiled[0].variants {
		if v.operations != nil {
			return true
		}
	}
	return false
}

// compare runs one workgroup in each way, on copies of the bindings, which it takes by name.
// All must leave the same bytes. The binding O has scalars of a kind, whose NaNs may differ.
func (p *pair) compare(t *testing.T, named map[string]vm.Binding, output tree.Kind) {
	t.Helper()
	run := func(f func(*vm.Launch) error) (memory [][]byte) {
		launch := &vm.Launch{
			Launch: driver.Launch{Total: [3]uint32{1, 1, 1}, Last: [3]uint32{math.MaxUint32, 0, 0}}, Groups: [3]uint32{1, 1, 1},
			Poll: func(time.Time) error { return nil },
		}
		for _, r := range p.source.Resources {
			b := named[r.Name]
			b.Data = append(make([]byte, 0, len(b.Data)+Slack), b.Data...)
			data := b.Data
			if from := b.Image; from != nil {
				b.Image = texture.New(from.Desc)
				data = b.Image.Data
				copy(data, from.Data)
			}
			launch.Bindings, memory = append(launch.Bindings, b), append(memory, data)
		}
		if err := f(launch); err != nil {
			t.Fatal(err)
		}
		return memory
	}
	want := run(p.interpreted.Run)
	for _, compiled := range p.compiled {
		for i, got := range run(compiled.Run) {
			name, k := p.source.Resources[i].Name, tree.Uint8
			if name == "O" {
				k = output
			}
			for at := 0; at < len(got); at += k.Size() {
				g, w := eval.Load(got[at:], k.Size()), eval.Load(want[i][at:], k.Size())
				if g != w && !(math.IsNaN(eval.ToFloat(k, g)) && math.IsNaN(eval.ToFloat(k, w))) {
					t.Fatalf("%T: scalar %d of %s is %#x, want %#x", compiled.target, at/k.Size(), name, g, w)
				}
			}
		}
	}
}

func bytesOf[T any](values []T) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	return data
}
