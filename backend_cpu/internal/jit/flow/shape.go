package flow

import (
	"math"
	"math/bits"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/jit/lir"
)

// Stride is by how much a value grows from each lane to the next, modulo 2³², or else Varying.
type Stride int32

// A value is Uniform if all lanes share it.
const (
	Uniform Stride = 0
	Varying Stride = math.MinInt32

	unknown = Varying + 1
)

// Shapes says how the lanes of a program differ, in their values and in their paths.
type Shapes struct {
	Strides []Stride // by Value
	// Split holds each Block whose end some lanes may reach before others.
	Split map[*Block]bool
	// Leaks holds each Block and Loop that some lanes may leave, for a place beyond it, while others stay.
	Leaks map[Stmt]bool
	// Waits holds each If, Block and Loop that has a Barrier inside.
	Waits map[Stmt]bool
	// Ragged says that some lanes may skip a Barrier and run on.
	Ragged bool

	*Program
	group   bool
	path    []Stmt
	changed bool
}

// Shapes compares the lanes that run together or, with group, all those of a workgroup.
// A value needs its stride only where its lane is active, but that of lane 0 is then right in any case.
func (p *Program) Shapes(group bool) *Shapes {
	s := &Shapes{
		Strides: make([]Stride, len(p.Nodes)), Split: map[*Block]bool{}, Leaks: map[Stmt]bool{}, Waits: map[Stmt]bool{},
		Program: p, group: group, changed: true,
	}
	for v, n := range p.Nodes {
		switch {
		case n.Kind == Given && group && p.Inputs[n.Bits].What == Chunk:
			s.Strides[v] = Varying
		case n.Kind == Set && p.Width > 1:
			s.Strides[v] = unknown
		}
	}
	for s.changed {
		s.changed = false
		s.compute(p.Before)
		s.list(p.Body)
	}
	return s
}

// join widens the stride of a value that statements set, so that it covers another.
func (s *Shapes) join(v Value, other Stride) {
	switch old := s.Strides[v]; {
	case s.Width == 1, old == other, old == Varying:
	case old == unknown:
		s.Strides[v] = other
	default:
		s.Strides[v], s.changed = Varying, true
	}
}

func (s *Shapes) joinAll(params, args []Value) {
	for i, arg := range args {
		s.join(params[i], s.Strides[arg])
	}
}

// results gives values that are Uniform if the condition holds and all the operands are.
func (s *Shapes) results(values []Value, uniform bool, operands ...Value) {
	stride := Uniform
	for _, v := range operands {
		uniform = uniform && s.Strides[v] == Uniform
	}
	if !uniform {
		stride = Varying
	}
	for _, v := range values {
		s.join(v, stride)
	}
}

func (s *Shapes) inside(outer Stmt, body []Stmt) {
	s.path = append(s.path, outer)
	s.list(body)
	s.path = s.path[:len(s.path)-1]
}

func (s *Shapes) list(list []Stmt) {
	for _, stmt := range list {
		switch stmt := stmt.(type) {
		case Value:
			s.Strides[stmt] = s.stride(&s.Nodes[stmt])
		case *If:
			s.inside(stmt, stmt.Body)
		case *Block:
			s.inside(stmt, stmt.Body)
		case *Loop:
			s.compute(stmt.Before)
			s.joinAll(stmt.Params, stmt.First)
			s.inside(stmt, stmt.Body)
			s.joinAll(stmt.Params, stmt.Next)
		case *Exit:
			s.exit(stmt)
		case *Access:
			s.results(stmt.Loaded, stmt.Atomic == 0, stmt.Index)
			for _, c := range stmt.Checks {
				s.results(stmt.Loaded, true, c.Index)
			}
		case *Call:
			s.results(stmt.Results, stmt.Pure, stmt.Args...)
			s.results(stmt.Results, true, stmt.Cond)
			s.results(stmt.Results, true, stmt.Otherwise...)
		case *Vote:
			s.results([]Value{stmt.Result}, !s.group)
		case *Share:
			s.results([]Value{stmt.Result}, !s.group)
		case Barrier:
			for i, outer := range s.path {
				s.Waits[outer] = true
				// Lanes that have left the program's one outermost block do nothing more.
				s.Ragged = s.Ragged || s.parts(outer) && (i > 0 || outer != s.Body[len(s.Body)-1])
			}
		}
	}
}

// parts reports whether lanes may wait at the end of a statement while others run inside it.
func (s *Shapes) parts(stmt Stmt) bool {
	switch stmt := stmt.(type) {
	case *If:
		return s.Strides[stmt.Cond] != Uniform
	case *Block:
		return s.Split[stmt]
	}
	return false
}

func (s *Shapes) exit(e *Exit) {
	split := false
	for i := len(s.path) - 1; s.path[i] != e.To; i-- {
		if split = split || s.parts(s.path[i]); split {
			s.Leaks[s.path[i]] = true
		}
	}
	if split && !s.Split[e.To] {
		s.Split[e.To], s.changed = true, true
	}
	if s.Split[e.To] {
		s.results(e.To.Params, false)
	} else {
		s.joinAll(e.To.Params, e.Args)
	}
}

func (s *Shapes) compute(values []Value) {
	for _, v := range values {
		s.Strides[v] = s.stride(&s.Nodes[v])
	}
}

func (s *Shapes) stride(n *Node) Stride {
	x, y, z := s.Strides[n.Args[0]], s.Strides[n.Args[1]], s.Strides[n.Args[2]]
	switch {
	case n.Kind == Lane && !s.group:
		return 1
	case n.Kind == Lane, x == Varying, y == Varying, z == Varying:
		return Varying
	case x == Uniform && y == Uniform && z == Uniform:
		return Uniform
	case n.Wide:
		return Varying
	}
	k, constant := s.IsConst(n.Args[1])
	// Such a value differs between the lanes only in its lowest bits, which are the lane's number.
	low, last := uint32(bits.TrailingZeros(uint(s.Width))), uint32(s.Width-1)
	counts := constant && x == 1 && uint32(s.Nodes[n.Args[0]].zeros) >= low
	stride := Varying
	switch {
	case n.Op == lir.Add:
		stride = x + y
	case n.Op == lir.Sub:
		stride = x - y
	case constant && (n.Op == lir.Mul || n.Op == lir.Shl):
		stride = Stride(n.Op.Word(uint32(x), k, 0))
	case n.Op == lir.Select && x == Uniform && y == z:
		stride = y
	case counts && (n.Op == lir.Shr || n.Op == lir.Sar) && k >= low, counts && n.Op == lir.And && k&last == 0:
		stride = Uniform
	case counts && n.Op == lir.And && k&last == last, counts && (n.Op == lir.Or || n.Op == lir.Xor) && k&last == 0:
		stride = 1
	case counts && n.Op == lir.AtMostU && k&last == last, counts && n.Op == lir.Less && k&last == 0:
		stride = Uniform
	}
	if stride == unknown {
		return Varying
	}
	return stride
}
