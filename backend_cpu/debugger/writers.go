package debugger

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/vm"
	"github.com/tandem-gpu/tandem/compute/capture"
	"github.com/tandem-gpu/tandem/shaders/diag"
)

// listedWriters is how many of the first writers are listed, and how many of the last.
const listedWriters = 10

// Writers is what wrote an element in the replay of a whole launch.
type Writers struct {
	Name string // of the scalar or texel at its start, such as "p[3].mass"
	// The element's bytes before the launch, after it on the captured device, and after
	// the replay. Captured is nil if the capture has no results for it.
	Before, Captured, Replayed []byte
	Differs                    bool // the last two do, by more than capture.Tolerance allows

	Count int64 // of the invocations that wrote it
	// List is in the order of each one's last write. Of many, it has the first ten and the last ten.
	List   []Writer
	Atomic bool // every write was by an atomic function

	// Differences has an entry for each output of which the replay gave any value otherwise.
	Differences []capture.Difference
	Cautions    []string // as in a Trace
}

// Writer is an invocation that wrote an element, with its last write.
type Writer struct {
	diag.Invocation
	diag.Position
	Writes int64
	Value  []byte

	order int64
}

// FindWriters replays a whole launch, and returns the invocations that wrote an element.
func FindWriters(ctx context.Context, c *capture.Capture, element Element, options Options) (*Writers, error) {
	r, err := newReplay(ctx, c, options)
	if err != nil {
		return nil, err
	}
	w, err := r.watch(element)
	if err != nil {
		return nil, err
	}
	s := search{watched: w, files: r.Program.Module.Files, group: map[int]*pending{}}
	s.Before, s.Atomic = bytes.Clone(w.data), true
	machine, err := vm.NewReplay(r.Program, &r.launch, vm.Onlooker{Wrote: s.wrote})
	if err != nil {
		return nil, err
	}
	r.wanted = uint64(r.Groups[0]) * uint64(r.Groups[1]) * uint64(r.Groups[2])
	if err := r.run(machine, r.wanted, func(group uint64) { s.endGroup(machine, group) }); err != nil {
		return nil, err
	}
	s.Replayed, s.Cautions, s.Atomic = bytes.Clone(w.data), r.cautions(machine), s.Atomic && s.Count > 0
	if after := r.Bound[w.resource].After; after != nil {
		s.Captured = bytes.Clone(after[element.Offset:][:element.Size])
	}
	s.Name = r.Element(w.resource, element.Offset)
	s.Differs = r.CompareAt(w.resource, r.places[w.resource].data, capture.Tolerance, []int{element.Offset}).Count > 0
	for i, p := range r.places {
		if d := r.Compare(i, p.data, capture.Tolerance); d.Count+d.Rounded > 0 {
			s.Differences = append(s.Differences, d)
		}
	}
	found := s.Writers
	return &found, nil
}

type search struct {
	Writers
	watched watched
	files   *diag.FileSet
	group   map[int]*pending // the writers of the workgroup that is running
	writes  int64
}

type pending struct {
	Writer
	index int
	at    diag.Pos
}

func (s *search) wrote(write vm.Write) {
	from, hit := s.watched.hit(write)
	if !hit {
		return
	}
	p := s.group[write.Index]
	if p == nil {
		p = &pending{index: write.Index}
		s.group[write.Index] = p
	}
	s.writes, s.Atomic = s.writes+1, s.Atomic && write.Atomic
	p.order, p.Writes, p.at = s.writes, p.Writes+1, write.At
	// Memory has what the last of the invocations that run in step wrote.
	p.Value = append(p.Value[:0], s.watched.data...)
	copy(p.Value[max(from, 0):], write.Data[max(-from, 0):])
}

func (s *search) endGroup(machine *vm.Replay, group uint64) {
	if len(s.group) == 0 {
		return
	}
	for _, p := range slices.SortedFunc(maps.Values(s.group), func(a, b *pending) int { return cmp.Compare(a.order, b.order) }) {
		p.Invocation, p.Position = machine.Invocation(group, p.index), s.files.Position(p.at)
		if s.Count++; len(s.List) == 2*listedWriters {
			s.List = slices.Delete(s.List, listedWriters, listedWriters+1)
		}
		s.List = append(s.List, p.Writer)
	}
	clear(s.group)
}
