package debugger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/backend_cpu/internal/tape"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// describer turns the events of a tape into the steps of a trace.
type describer struct {
	evaluation
	trace  *Trace
	tape   *tape.Tape
	module *tree.Module
	state  *state
	places map[diag.Pos]Place
}

func describe(t *Trace, from *tape.Tape, program *shaders.Program) {
	d := &describer{
		evaluation: evaluation{speller: speller{}, latest: map[tree.Expr][]uint64{}},
		trace:      t, tape: from, module: program.Module, places: map[diag.Pos]Place{},
	}
	d.place(d.module.Entry.At) // so that there is a source even if there are no steps
	t.Total, t.From = from.Total, from.From
	d.state, t.Variables = newState(from)
	from.Play(func(e *tape.Event, words []uint64) {
		if e.Site.Kind == tape.Term {
			d.latest[e.Site.Expr] = words
		} else {
			t.Steps = append(t.Steps, d.step(e, words))
		}
	})
}

func (d *describer) step(e *tape.Event, words []uint64) Step {
	site := e.Site
	at := d.module.Files.Position(site.At)
	s := Step{
		Number: e.Number, File: at.File, Line: at.Line, At: d.place(site.At), Scope: -1,
		Calls: int(e.Calls), Loops: int(e.Loops), Round: e.Round, Watched: e.Marked,
	}
	if site.Func != nil {
		s.Function = site.Func.Name
	}
	if site.Scope != nil {
		s.Scope = site.Scope.Number
	}
	if e.Gap != nil {
		d.skip(&s, e.Gap)
		return s
	}
	site.Sets(words, d.state.set)
	address, values := site.Values(words)
	if len(values) > 0 && isData(site.Parts[0].Type) {
		s.Value = spellValue(site.Parts[0].Type, values[0])
	}
	switch d.terms = nil; site.Kind {
	case tape.Declare, tape.Assign, tape.Atomic, tape.Store:
		d.assignment(&s, site, values)
		if address == tape.Outside {
			s.Note = "out of range, so nothing is stored"
		}
	case tape.Call:
		d.call(&s, site.Expr.(*tree.Call), values)
	case tape.Return:
		d.returns(&s, site.Stmt.(*tree.Return))
	case tape.Barrier:
		s.Kind, s.Text, s.Value = Barrier, d.code(site.Expr), ""
		for i, p := range site.Parts {
			d.terms = append(d.terms, Term{Code: p.Variable.Name, Value: spellValue(p.Type, values[i])})
		}
	default:
		d.branch(&s, site, values)
	}
	s.Terms, s.Sets = d.terms, d.state.changes()
	return s
}

// from lists the terms of the expression that gives a step its value, without repeating that.
func (d *describer) from(s *Step, e tree.Expr) {
	d.read(e)
	if n := len(d.terms) - 1; n >= 0 && d.terms[n].Code == d.code(e) && d.terms[n].Value == s.Value && d.terms[n].Note == "" {
		d.terms = d.terms[:n]
	}
}

// source is from for a step whose Text does not have the expression.
func (d *describer) source(s *Step, e tree.Expr) {
	if k, ok := e.(*tree.Const); !ok || k.Var != nil {
		s.Code = d.code(e)
	}
	d.from(s, e)
}

func (d *describer) assignment(s *Step, site *tape.Site, values [][]uint64) {
	declared := ""
	if site.Target != nil {
		s.Target = d.name(site.Target)
		d.indices(site.Target)
	}
	switch site.Kind {
	case tape.Declare:
		s.Target, declared = site.Parts[0].Variable.Name, site.Parts[0].Type.String()+" "
		if site.Expr != nil {
			d.source(s, site.Expr)
		} else {
			s.Note = "not initialised"
		}
	case tape.Assign:
		d.assigner(s, site)
	default:
		d.builtin(s, site, values)
	}
	s.Kind, s.Text = Assign, declared+s.Target+" = "+s.Value
}

// assigner describes the expression that makes an assignment.
func (d *describer) assigner(s *Step, site *tape.Site) {
	switch e := site.Expr.(type) {
	case *tree.Assign:
		if e.Op == "" {
			d.source(s, e.Y)
			return
		}
		d.read(e.X)
		d.read(e.Y)
		s.Note = d.division(e.Op, e.X, e.Y)
	case *tree.IncDec:
		d.read(e.X)
	case *tree.Builtin:
		d.arguments(e.Args, e.Direction)
	case *tree.Call:
		s.Note = "from " + e.Func.Params[slices.Index(e.Args, site.Target)].Name + " of " + e.Func.Name
		return
	}
	s.Code = d.code(site.Expr)
}

// builtin describes an atomic function or imageStore.
func (d *describer) builtin(s *Step, site *tape.Site, values [][]uint64) {
	e, t := site.Expr.(*tree.Builtin), site.Parts[0].Type
	if e.IsImage() {
		s.Target = d.name(e.Args[0]) + "(" + strings.Trim(d.value(e.Args[1]), "()") + ")"
	}
	d.arguments(e.Args, e.Direction)
	s.Code = d.code(e)
	switch other := spellValue(t, values[1]); {
	case site.Kind == tape.Store && other != s.Value:
		s.Note = "its format makes that " + other
	case site.Kind == tape.Atomic && e.Fn.Action() != tree.ActStore:
		s.Note = "was " + other
	}
}

func (d *describer) call(s *Step, e *tree.Call, values [][]uint64) {
	params := make([]string, len(e.Args))
	for i, param := range e.Func.Params {
		switch params[i] = param.Name; {
		case param.Direction == tree.Out:
			params[i] = "out " + param.Name
		case isData(param.Type):
			params[i] += " = " + spellValue(param.Type, values[i])
		}
	}
	s.Kind, s.Value, s.Text = Call, "", "call "+e.Func.Name+"("+strings.Join(params, ", ")+")"
	if d.arguments(e.Args, func(i int) tree.Direction { return e.Func.Params[i].Direction }); len(e.Args) > 0 {
		s.Code = d.code(e)
	}
	for i, term := range d.terms { // a whole argument is in the text
		d.terms[i].Inner = term.Inner || term.Note == "" && slices.ContainsFunc(e.Args, func(arg tree.Expr) bool { return d.code(arg) == term.Code })
	}
}

func (d *describer) returns(s *Step, r *tree.Return) {
	if s.Kind, s.Text = Return, strings.TrimSpace("return "+s.Value); r.Implicit {
		s.Note = "the function ends without a return statement"
	} else if r.X != nil {
		d.source(s, r.X)
	}
}

func (d *describer) branch(s *Step, site *tape.Site, values [][]uint64) {
	code := ""
	if site.Expr != nil {
		code = d.code(site.Expr)
		d.from(s, site.Expr)
	}
	s.Kind = Branch
	switch stmt := site.Stmt.(type) {
	case *tree.Break:
		s.Text = "break"
	case *tree.Continue:
		s.Text = "continue"
	case *tree.If:
		s.Text = fmt.Sprintf("if (%s) is %s", code, s.Value)
	case *tree.Switch:
		s.Text = fmt.Sprintf("switch (%s) is %s: %s", code, s.Value, label(stmt, values[0][0]))
	default:
		if site.Kind == tape.Branch {
			s.Text = fmt.Sprintf("the condition of ?: (%s) is %s", code, s.Value)
		} else {
			s.Kind, s.Text = Loop, roundText(s, site.Kind, code)
		}
	}
}

func label(s *tree.Switch, selector uint64) string {
	found := "no case"
	for _, c := range s.Cases {
		if i := slices.IndexFunc(c.Values, func(k *tree.Const) bool { return k.Bits[0] == selector }); i >= 0 {
			return "case " + spellConstant(c.Values[i])
		} else if c.Default {
			found = "default"
		}
	}
	return found
}

func roundText(s *Step, kind tape.Kind, condition string) string {
	done := s.Round
	if kind == tape.Round {
		done--
	}
	switch {
	case condition == "":
		return fmt.Sprint("round ", s.Round)
	case s.Value == "false":
		return fmt.Sprintf("the loop ends after %s: %s is false", plural(done, "round"), condition)
	case kind == tape.Again:
		return fmt.Sprintf("while (%s) is true", condition)
	}
	return fmt.Sprintf("round %d: %s is true", s.Round, condition)
}

func (d *describer) skip(s *Step, g *tape.Gap) {
	s.Kind, s.Gap = Skip, &Gap{First: Round{g.Loop, s.Round}, Rounds: g.Rounds, Steps: g.Steps}
	s.Text = fmt.Sprintf("… %s left out, from round %d, with %s", plural(g.Rounds, "round"), s.Round, plural(g.Steps, "step"))
	for _, site := range d.tape.Sites {
		if g.Passed(site) {
			s.Gap.Lines = append(s.Gap.Lines, d.place(site.At))
		}
	}
	slices.SortFunc(s.Gap.Lines, func(a, b Place) int { return cmp.Or(a.Source-b.Source, a.Line-b.Line) })
	for slot, bits := range g.Values {
		d.state.set(slot, bits)
	}
	s.Gap.Lines, s.Sets = slices.Compact(s.Gap.Lines), d.state.changes()
}

// place returns the line that a position is on, and adds its file to the trace's sources.
func (d *describer) place(at diag.Pos) Place {
	p, known := d.places[at]
	if known {
		return p
	}
	file := d.module.Files.Files[0]
	for _, f := range d.module.Files.Files {
		if f.Pos(0) <= at {
			file = f
		}
	}
	source := Source{file.Name, file.Text}
	if p.Source = slices.Index(d.trace.Sources, source); p.Source < 0 {
		p.Source, d.trace.Sources = len(d.trace.Sources), append(d.trace.Sources, source)
	}
	p.Line = 1 + strings.Count(file.Text[:min(max(int(at)-int(file.Pos(0)), 0), len(file.Text))], "\n")
	d.places[at] = p
	return p
}
