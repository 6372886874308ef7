package vm

import (
	"fmt"
	"strings"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/race"
	"github.com/tandem-gpu/tandem/backend_cpu/internal/texture"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// checker is the state of checked mode in one launch.
type checker struct {
	order    *race.Order
	shadows  []*race.Shadow // by region; nil for one that nothing writes
	aliases  []alias        // by region
	shared   []*race.Shadow
	images   map[*texture.Level]*race.Shadow // of the levels that may be written
	shift    int                             // from an offset in bytes to the number of its cell
	findings diag.Findings
	known    map[findingKey]*diag.Finding
	madeNaN  bool // a finding explains a NaN or infinity, so those that follow from it are no news
}

// alias says that a block's buffer is bound to another block too, and where in it this one starts.
type alias struct {
	is    bool
	start uint64
}

type findingKey struct {
	bug diag.Bug
	at  diag.Pos
}

func newChecker(r *run) *checker {
	p := r.program
	k := &checker{
		order: race.NewOrder(p.groupSize, SubgroupSize), shadows: make([]*race.Shadow, len(p.regions)), shift: 2,
		aliases: make([]alias, len(p.regions)),
		images:  map[*texture.Level]*race.Shadow{}, known: map[findingKey]*diag.Finding{},
	}
	if features := p.source.Features(); features.Has(tree.FeatureInt8) {
		k.shift = 0
	} else if features&(tree.FeatureInt16|tree.FeatureHalf) != 0 {
		k.shift = 1
	}
	k.watch(p.source.Resources, r.Bindings)
	for i, region := range p.regions {
		if region.name != "" {
			k.shadows[i] = new(race.Shadow)
			k.shared = append(k.shared, k.shadows[i])
		}
	}
	return k
}

// watch gives a history to all that the launch may write. Blocks in one buffer share one.
func (k *checker) watch(resources []resource.Resource, bindings []Binding) {
	for i, b := range bindings {
		switch r := &resources[i]; {
		case !r.Written || r.Var.Added:
		case b.Image != nil:
			k.images[b.Image.Level(b.Level)] = new(race.Shadow)
		case k.shadows[i] == nil:
			k.shadows[i] = new(race.Shadow)
			for j, other := range bindings {
				if j != i && b.Buffer != nil && other.Buffer == b.Buffer {
					k.shadows[j], k.aliases[i], k.aliases[j] = k.shadows[i], alias{true, uint64(b.Offset)}, alias{true, uint64(other.Offset)}
				}
			}
		}
	}
}

func (k *checker) begin(lanes int) {
	k.order.Begin(lanes)
	for _, s := range k.shared {
		s.Reset()
	}
}

func (k *checker) err() error {
	if k == nil || len(k.findings) == 0 {
		return nil
	}
	return k.findings
}

// report counts a bug. The first time at its place, it returns a finding for the
// caller to describe; after that, nil.
func (w *wave) report(bug diag.Bug, at diag.Pos, l lane) *diag.Finding {
	k, key := w.checker, findingKey{bug, at}
	if f := k.known[key]; f != nil {
		f.Count++
		return nil
	}
	f := &diag.Finding{Bug: bug, Access: w.access(at, w.first, l), Count: 1}
	k.known[key], k.findings = f, append(k.findings, f)
	return f
}

func (w *wave) access(at diag.Pos, firstGroup uint64, l lane) diag.Access {
	return diag.Access{Position: w.program.source.Module.Files.Position(at), Invocation: w.invocation(firstGroup, l)}
}

// describeRace completes a finding about an element that two invocations accessed.
// The message offers the waiver, except where shared memory only lacks a barrier.
func (w *wave) describeRace(f *diag.Finding, element string, shared bool, kind race.Kind, earlier race.Access) {
	other := w.access(w.program.sites[earlier.Site()].at, earlier.Wave()*w.pack, earlier.Lane())
	f.Action, other.Action, f.Other = kind.String(), earlier.Kind().String(), &other
	verbs := map[string]string{"read": "read", "write": "written", "atomic": "accessed atomically"}
	const addBarrier = "put barrier() between the two"
	who, remedy := "another invocation of the group, with no barrier between", addBarrier
	if other.Invocation.Group != f.Invocation.Group {
		who, remedy = "another workgroup, which no barrier can order", "read from one buffer and write to another, or split the work into two launches"
	}
	if f.Action == "write" && other.Action == "write" || f.Line == other.Line && f.Column == other.Column {
		remedy = "use an atomic function, or give each invocation an element of its own"
	}
	if !shared || remedy != addBarrier {
		remedy += "; if the race is meant, end either line with // " + allowRace
	}
	f.Message = fmt.Sprintf("%s is %s here, and was %s at line %d by %s; %s", element, verbs[f.Action], verbs[other.Action], other.Line, who, remedy)
}

// element names what is at an offset in a region: fully, and without its indices.
func (p *Program) element(region, offset int) (full, variable string, indices []int64) {
	full = p.regions[region].name
	if region < len(p.source.Resources) {
		full = p.source.Resources[region].Instance
	}
	variable = full
	for t := p.regions[region].layout; ; {
		switch t.Class {
		case tree.Array:
			indices = append(indices, int64(offset/t.Stride))
			full += fmt.Sprintf("[%d]", offset/t.Stride)
			offset, t = offset%t.Stride, t.Element
		case tree.Struct:
			m := memberAt(t, offset)
			full, variable = full+"."+m.Name, variable+"."+m.Name
			offset, t = offset-m.Offset, m.Type
		default:
			return strings.TrimPrefix(full, "."), strings.TrimPrefix(variable, "."), indices
		}
	}
}

func memberAt(t *layout.Type, offset int) layout.Member {
	found := layout.Member{Offset: -1}
	for _, m := range t.Members {
		if m.Offset <= offset && m.Offset > found.Offset {
			found = m
		}
	}
	return found
}
