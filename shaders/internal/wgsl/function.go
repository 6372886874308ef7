package wgsl

import (
	"fmt"
	"strings"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/pass"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// inputs are WGSL's built-in inputs. Functions take those they need as parameters:
// in a private variable Chromium would no longer know which of them are uniform.
var inputs = [...]struct{ builtin, typeName string }{
	tree.GlobalInvocationID:   {"global_invocation_id", "vec3u"},
	tree.LocalInvocationID:    {"local_invocation_id", "vec3u"},
	tree.LocalInvocationIndex: {"local_invocation_index", "u32"},
	tree.WorkGroupID:          {"workgroup_id", "vec3u"},
	tree.NumWorkGroups:        {"num_workgroups", "vec3u"},
	tree.SubgroupSize:         {"subgroup_size", "u32"},
	tree.SubgroupInvocationID: {"subgroup_invocation_id", "u32"},
	tree.SubgroupID:           {"subgroup_id", "u32"},
	tree.NumSubgroups:         {"num_subgroups", "u32"},
}

// inputSet has a bit for each of inputs.
type inputSet uint16

func (s inputSet) each(f func(tree.InputID)) {
	for i := range inputs {
		if s&(1<<i) != 0 {
			f(tree.InputID(i))
		}
	}
}

func (w *writer) input(id tree.InputID) code {
	if id.IsMask() {
		return w.subgroupMask(id)
	}
	w.needs |= 1 << id
	w.subgroups = w.subgroups || id.IsSubgroup()
	return code{text: id.String()}
}

// body is the state of writing one function.
type body struct {
	out     []byte
	depth   int
	nesting int      // of statements, as Chromium counts it
	loops   int      // around the statement at hand
	at      diag.Pos // of the expression at hand
	needs   inputSet
	// branchless asks for & and | in place of && and ||, which Chromium compiles to branches.
	branchless bool
	// addressed holds the locals and parameters that must be a var: those that
	// change, and, for naga, arrays and matrices with an index that varies.
	addressed map[*tree.Var]bool
	tables    map[string]string // the var copies of constants with such an index
	opening   []string          // the first statements
}

func (w *writer) function(fn *tree.Func) {
	w.body = body{out: w.out[:0], depth: 1, at: fn.At, branchless: fn.Helper, addressed: addressedIn(fn), tables: map[string]string{}}
	scope := w.namer.Enter()
	params := make([]string, len(fn.Params))
	for i, p := range fn.Params {
		params[i] = w.parameter(p)
	}
	if fn == w.m.Entry && w.hasWitness() {
		w.line("if all(", w.input(tree.GlobalInvocationID).text, " == vec3u()) { ", w.witness, " = 1u; }")
	}
	w.list(fn.Body.List)
	w.namer.Leave(scope)

	var head string
	if fn == w.m.Entry {
		head = fmt.Sprintf("@compute @workgroup_size(%d, %d, %d)\n", w.m.LocalSize[0], w.m.LocalSize[1], w.m.LocalSize[2])
		if !w.opts.SubgroupID {
			w.deriveSubgroupIDs()
		}
	}
	w.inputs[fn] = w.needs
	w.needs.each(func(i tree.InputID) {
		param := i.String() + ": " + inputs[i].typeName
		if fn == w.m.Entry {
			param = "@builtin(" + inputs[i].builtin + ") " + param
		}
		params = append(params, param)
	})
	head += "fn " + w.funcs[fn] + parameterList(params)
	if fn.Result.Class != tree.Void {
		head += " -> " + w.resultName(fn.Result)
	}
	opening := strings.Join(append([]string{" {"}, w.opening...), "\n"+indent)
	w.functions = append(w.functions, head+opening+"\n"+string(w.out)+"}")
}

func parameterList(params []string) string {
	if line := strings.Join(params, ", "); len(line) <= lineWidth {
		return "(" + line + ")"
	}
	return "(\n" + indent + strings.Join(params, ",\n"+indent) + ",\n)"
}

func (w *writer) parameter(p *tree.Var) string {
	name := w.local(p)
	switch {
	case p.Direction != tree.In:
		return name + ": ptr<function, " + w.typeName(p.Type) + ">"
	case w.addressed[p]:
		given := w.namer.Local(name + "_in")
		w.opening = append(w.opening, "var "+name+" = "+given+";")
		name = given
	}
	return name + ": " + w.typeName(p.Type)
}

func (w *writer) local(v *tree.Var) string {
	w.checkLength(v)
	w.vars[v] = w.namer.Local(identifier(v.Name))
	return w.vars[v]
}

func (w *writer) zero(t *tree.Type) string {
	if t.Class == tree.Scalar {
		return w.scalar(t.Kind, 0).text
	}
	return w.typeName(t) + "()"
}

func addressedIn(fn *tree.Func) map[*tree.Var]bool {
	set := map[*tree.Var]bool{}
	note := func(e tree.Expr) { set[tree.Root(e)] = true }
	tree.Each(fn.Body, func(e tree.Expr) {
		if pass.Targets(e, note); needsAddress(e) {
			note(e)
		}
	})
	return set
}

// needsAddress reports whether naga can do the selection e only in a variable.
func needsAddress(e tree.Expr) bool {
	index, ok := e.(*tree.Index)
	return ok && !pass.IsConst(index.I) && index.X.Type().Class != tree.Vector
}

// table returns a variable that holds c. Natively it is filled where it is declared,
// so it is the module's if it can be, and not filled anew by each call.
func (w *writer) table(c *tree.Const) code {
	value, tables, lines, keyword := w.constant(c), w.moduleTables, &w.constants, "var<private> "
	if !value.constant {
		tables, lines, keyword = w.tables, &w.opening, "var "
	}
	if tables[value.text] == "" {
		want := "table"
		if c.Var != nil {
			want = c.Var.Name + "_table"
		}
		tables[value.text] = w.namer.Global(identifier(want))
		*lines = append(*lines, keyword+tables[value.text]+": "+w.typeName(c.T)+" = "+value.text+";")
	}
	return code{text: tables[value.text]}
}
