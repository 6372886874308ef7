// Package library holds the helper functions that passes add to a module. They are
// written once, in GLSL, so that every writer shares them. A file is checked when it is
// first needed, and a module gets a copy of each function that it calls.
//
// The functions are written in the form that flattening leaves, on scalars, and with no loop, because of
// quirk.LoopBudget.
package library

import (
	_ "embed" // the files
	"strconv"
	"sync"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/check"
	"github.com/tandem-gpu/tandem/shaders/internal/preprocess"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// File is a part of the library.
type File uint8

// The files. Those from Float on are checked anew for each type T of a first argument.
const (
	Trigonometry File = iota
	Exponential
	Emulation // of the types that a device lacks
	Float
	Integer
	Conversion
	Matrix
)

var (
	//go:embed prelude.glsl
	prelude string
	//go:embed trigonometry.glsl
	trigonometry string
	//go:embed exponential.glsl
	exponential string
	//go:embed int64.glsl
	longs string
	//go:embed double.glsl
	doubles string
	//go:embed half.glsl
	halves string
	//go:embed bits.glsl
	bits string
	//go:embed float.glsl
	float string
	//go:embed integer.glsl
	integer string
	//go:embed conversion.glsl
	conversion string
	//go:embed matrix.glsl
	matrix string
	//go:embed subgroup.glsl
	subgroup string
	//go:embed coopmat.glsl
	coopmat string
)

// instance is a file with the values of its macros.
type instance struct {
	file   File
	t      *tree.Type // T
	result tree.Kind  // R
	driver
}

// driver is what the library may assume of the driver.
type driver struct{ branches, fused, known bool }

// instantiate picks the instance for a call. Small types are computed in 32 bits.
func (l *Linker) instantiate(file File, result, first *tree.Type) instance {
	in := instance{file: file, t: tree.ScalarOf(first.Kind), result: tree.Float, driver: l.driver}
	switch k := first.Kind; {
	case file == Matrix:
		in.t = first
	case file == Conversion:
		in.result = result.Kind
	case file < Float, k == tree.Half:
		in.t = tree.ScalarOf(tree.Float)
	case k.Size() < 4 && k.IsSigned():
		in.t = tree.ScalarOf(tree.Int)
	case k.Size() < 4:
		in.t = tree.ScalarOf(tree.Uint)
	}
	return in
}

// checked holds the instances so far. Nothing changes their trees.
var checked struct {
	sync.Mutex
	modules map[instance]*tree.Module
}

func (in instance) module() *tree.Module {
	checked.Lock()
	defer checked.Unlock()
	if checked.modules == nil {
		checked.modules = map[instance]*tree.Module{}
	}
	if checked.modules[in] == nil {
		checked.modules[in] = in.check()
	}
	return checked.modules[in]
}

func (in instance) check() *tree.Module {
	flag := func(set bool) string {
		if set {
			return "1"
		}
		return "0"
	}
	text := [...]string{trigonometry, exponential, longs + doubles + halves + bits, float, integer, conversion, matrix}[in.file]
	return checkText(text, map[string]string{
		"T": in.t.String(), "BITS": strconv.Itoa(8 * in.t.Kind.Size()), "SIGNED": flag(in.t.Kind.IsSigned()),
		"ROWS": strconv.Itoa(in.t.Rows), "V": tree.VectorOf(in.t.Kind, 3).String(),
		"R": in.result.String(), "RESULT_BITS": strconv.Itoa(8 * in.result.Size()),
		"BRANCHES": flag(in.branches), "FUSED": flag(in.fused), "KNOWN": flag(in.known),
	}, 0)
}

// Subgroup returns a new instance of subgroup.glsl, which is not flattened. Its last function is the one asked for.
func Subgroup(macros map[string]string) *tree.Module { return checkText(subgroup, macros, 0) }

// Cooperative returns a new instance of coopmat.glsl, which is not flattened and has one function. All of it is at one place in the author's files.
func Cooperative(macros map[string]string, at diag.Pos) *tree.Module {
	return checkText(coopmat, macros, at)
}

func checkText(text string, macros map[string]string, at diag.Pos) *tree.Module {
	r := &diag.Reporter{Files: &diag.FileSet{}}
	source := preprocess.Run("library", prelude+text, preprocess.Options{Defines: macros}, r)
	for i := range source.Tokens {
		source.Tokens[i].Pos = at // a place here would be read as one in the author's files
	}
	m := check.Module(source, check.Options{Library: true}, r)
	if m == nil {
		panic(r.Err())
	}
	return m
}
