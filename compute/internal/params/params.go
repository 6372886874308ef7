// Package params names a shader's arguments, and says where the value of each goes.
package params

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/compute/internal/transfer"
	"github.com/tandem-gpu/tandem/internal/shaders/eval"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/layout"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Table is a program's table of argument names.
type Table struct {
	program *shaders.Program
	byName  map[string]*Target
	// For each uniform block: its bytes before any is set, and the members that
	// must be set, which are those that are used and have no initialiser.
	defaults [][]byte
	Needed   [][]bool
}

// Slots returns a slot for each of the program's Resources, with nothing set.
func (ps *Table) Slots() []Slot {
	slots := make([]Slot, len(ps.defaults))
	for i := range slots {
		slots[i].Data, slots[i].Given = slices.Clone(ps.defaults[i]), make([]bool, len(ps.Needed[i]))
	}
	return slots
}

// Clear makes slots as Slots returned them.
func (ps *Table) Clear(slots []Slot) {
	for i := range slots {
		s := &slots[i]
		*s = Slot{Data: s.Data, Given: s.Given}
		copy(s.Data, ps.defaults[i])
		clear(s.Given)
	}
}

// Slot is the argument of one resource.
type Slot struct {
	Buffer  transfer.Span   // if its Memory is set
	Whole   bool            // Buffer is no view, and so grows with its Memory
	Twin    bool            // Buffer was given to another block on the same binding
	Image   transfer.Texels // likewise
	Data    []byte          // the values of a uniform block that has no buffer
	Given   []bool          // for each member of a uniform block
	Sampler driver.Sampler
}

// Memory returns the buffer or image in the slot, if any.
func (s *Slot) Memory() *alloc.Memory {
	if s.Buffer.Memory != nil {
		return s.Buffer.Memory
	}
	return s.Image.Memory
}

// Access returns what the shader does with a resource.
func Access(r *resource.Resource) (a queue.Access) {
	if r.Read {
		a |= queue.Reads
	}
	if r.Written {
		a |= queue.Writes
	}
	return a
}

// BoundSize returns how much of a buffer of size bytes a block can reach.
func BoundSize(r *resource.Resource, size int64) int64 {
	if _, grows := r.Layout.Tail(); grows {
		return alloc.RoundUp(size, 4)
	}
	return min(alloc.RoundUp(size, 4), int64(r.MinBinding()))
}

// Reach returns the bytes that the length of a block's last array is counted in. A buffer's size
// is rounded up to whole words, unless the array's elements can end within one.
func Reach(r *resource.Resource, size int64) int64 {
	if tail, grows := r.Layout.Tail(); grows && tail.Type.Align < 4 {
		return size
	}
	return BoundSize(r, size)
}

// Target is where an argument goes.
type Target struct {
	Resources []int // several only for a binding that several blocks share
	Member    int   // of a uniform block, if Value is set
	Offset    int
	Value     *layout.Type
	rank      int      // a name goes to the lowest
	rivals    []string // other names to use, if several of that rank have this one
}

const (
	rankInScope = iota // the name that the shader's own code uses
	rankBlock
	rankMember // of a block that has an instance name
)

// New returns the table of a checked shader.
func New(p *shaders.Program) *Table {
	ps := &Table{program: p, byName: map[string]*Target{}, defaults: make([][]byte, len(p.Resources)), Needed: make([][]bool, len(p.Resources))}
	used := usedMembers(p.Module)
	for i := range p.Resources {
		r := &p.Resources[i]
		ps.addNames(i, r)
		if !r.Kind.IsUniform() {
			continue
		}
		ps.defaults[i], ps.Needed[i] = make([]byte, r.MinBinding()), make([]bool, len(r.Layout.Members))
		for j, m := range r.Layout.Members {
			initial, next := r.Type.Fields[j].Default, 0
			if ps.Needed[i][j] = initial == nil && used[memberOf{r.Type, j}]; initial != nil {
				m.Type.Scalars(m.Offset, func(kind tree.Kind, offset int) {
					eval.Store(ps.defaults[i][offset:], kind.Size(), initial.Bits[next])
					next++
				})
			}
		}
	}
	return ps
}

type memberOf struct {
	block *tree.Type
	index int
}

func usedMembers(m *tree.Module) map[memberOf]bool {
	used := map[memberOf]bool{}
	tree.Each(m, func(member *tree.Member) { used[memberOf{member.X.Type(), member.Field}] = true })
	return used
}

func (ps *Table) addNames(index int, r *resource.Resource) {
	whole := &Target{Resources: []int{index}}
	if address := r.Address(); ps.byName[address] != nil {
		ps.byName[address].Resources = append(ps.byName[address].Resources, index)
	} else {
		ps.add(address, whole, rankInScope, address)
	}
	if !r.Kind.IsBlock() {
		ps.add(r.Name, whole, rankInScope, r.Name)
		return
	}
	unnamed := r.Kind == resource.Loose || r.Kind == resource.Counters
	if !unnamed {
		ps.add(r.Instance, whole, rankInScope, r.Instance)
		ps.add(r.Name, whole, rankBlock, r.Address())
	}
	for j, m := range r.Layout.Members {
		t := whole
		if r.Kind.IsUniform() {
			t = &Target{Resources: whole.Resources, Member: j, Offset: m.Offset, Value: m.Type}
		}
		if r.Instance == "" {
			ps.add(m.Name, t, rankInScope, m.Name)
		} else {
			ps.add(m.Name, t, rankMember, r.Instance+"."+m.Name)
			ps.add(r.Instance+"."+m.Name, t, rankInScope, "")
		}
		if !unnamed {
			ps.add(r.Name+"."+m.Name, t, rankBlock, r.Address())
		}
	}
}

// add is not inlined, as eight copies would add 15 KB to a wasm program.
//
//go:noinline
func (ps *Table) add(name string, t *Target, rank int, fullName string) {
	switch old := ps.byName[name]; {
	case name == "":
	case old == nil || rank < old.rank:
		ps.byName[name] = &Target{slices.Clone(t.Resources), t.Member, t.Offset, t.Value, rank, []string{fullName}}
	case rank == old.rank:
		old.rivals = append(old.rivals, fullName)
	}
}

// Find resolves a name, which may go on into a uniform with ".field" and "[index]".
func (ps *Table) Find(name string) (Target, error) {
	if t := ps.byName[name]; t != nil {
		if len(t.rivals) > 1 {
			return Target{}, fault.Errorf(fault.ErrBind, "%s has several things named %q; use one of %s", ps.program.Name, strings.Clone(name), strings.Join(t.rivals, ", "))
		}
		return *t, nil
	}
	if cut := strings.LastIndexAny(name, ".["); cut > 0 && len(name) < 1024 {
		if t, err := ps.Find(name[:cut]); err == nil && t.Value != nil && t.descend(name[cut:]) {
			return t, nil
		}
	}
	return Target{}, ps.unknown(strings.Clone(name))
}

// descend moves t to the part of it that ".field" or "[index]" names.
func (t *Target) descend(step string) bool {
	for _, m := range t.Value.Members {
		if step[0] == '.' && step[1:] == m.Name {
			t.Offset, t.Value = t.Offset+m.Offset, m.Type
			return true
		}
	}
	if step[0] != '[' || !strings.HasSuffix(step, "]") {
		return false
	}
	i, err := strconv.Atoi(step[1 : len(step)-1])
	if err != nil || i < 0 || i >= t.Value.Len {
		return false
	}
	t.Offset, t.Value = t.Offset+i*t.Value.Stride, t.Value.Element
	return true
}

func (ps *Table) unknown(name string) error {
	for _, c := range ps.program.Module.Constants {
		if c.Name == name {
			return fault.Errorf(fault.ErrBind, "%q is a specialization constant of %s; set it when compiling, with the option Constant", name, ps.program.Name)
		}
	}
	hint := ""
	if near := diag.Suggest(name, slices.Collect(maps.Keys(ps.byName))); near != "" {
		hint = fmt.Sprintf("did you mean %q? ", near)
	}
	return fault.Errorf(fault.ErrBind, "%s has no argument %q; %s%s", ps.program.Name, name, hint, ps.List())
}

// List says what the shader's arguments are.
func (ps *Table) List() string {
	var names []string
	for i := range ps.program.Resources {
		r := &ps.program.Resources[i]
		if !r.Kind.IsUniform() {
			names = append(names, Name(r))
			continue
		}
		for _, m := range r.Layout.Members {
			names = append(names, MemberName(r, m))
		}
	}
	if len(names) == 0 {
		return "it takes none"
	}
	return "it takes " + strings.Join(names, ", ")
}

// Name returns the name that the author would look for, with the binding.
func Name(r *resource.Resource) string {
	if r.Binding >= 0 {
		return ShortName(r) + " (" + r.Address() + ")"
	}
	return ShortName(r)
}

// ShortName is the name by which the shader's own code knows a resource.
func ShortName(r *resource.Resource) string {
	switch {
	case r.Instance != "":
		return r.Instance
	case r.Kind.IsBlock() && (len(r.Layout.Members) == 1 || r.Kind == resource.Counters):
		return r.Layout.Members[0].Name
	}
	return r.Name
}

// MemberName is ShortName for a member of a block.
func MemberName(r *resource.Resource, m layout.Member) string {
	if r.Instance != "" {
		return r.Instance + "." + m.Name
	}
	return m.Name
}

// Describe names a resource in a sentence.
func Describe(r *resource.Resource) string {
	switch r.Kind {
	case resource.Loose:
		return "the plain uniforms"
	case resource.Counters:
		return "the counter " + Name(r)
	case resource.Storage, resource.Uniform, resource.Push:
		return "the block " + r.Name
	default:
		return "the " + r.Type.String() + " " + r.Name
	}
}
