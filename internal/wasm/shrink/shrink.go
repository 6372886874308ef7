// Package shrink rewrites a WebAssembly module from Go's linker into one that
// does the same and compresses better. It is the last step of `tandem build`.
//
// Every function keeps its place in the table. Its program counters change, with the
// tables that describe them, so a stack trace has the same functions and lines,
// and the collector finds the same pointers. A few helpers are added to Go's
// functions, and one of them restores part of memory before Go starts. What is
// not in the form that Go writes is left alone. The rewrites rely on the private
// conventions of Go's compiler and runtime, so a module from a release that they
// were not tested with is left alone as a whole.
package shrink

import (
	"bytes"
	"go/version"
	"slices"
	"strings"
)

const header = "\x00asm\x01\x00\x00\x00"

// knownReleases are those whose modules may be rewritten. Add one once this
// package's tests pass with it.
var knownReleases = []string{"go1.26"}

// Section numbers.
const (
	customSection                               = 0
	typeSection, importSection, functionSection = 1, 2, 3
	exportSection, startSection, elementSection = 7, 8, 9
	codeSection, dataSection, dataCountSection  = 10, 11, 12
)

type section struct {
	id   byte
	data []byte
}

// Module returns the rewritten module.
func Module(module []byte) []byte {
	rest, ok := bytes.CutPrefix(module, []byte(header))
	r := reader{data: rest}
	var sections []*section
	byID := map[byte]*section{}
	for r.require(ok); len(r.data) > 0; {
		s := &section{r.byte(), r.sized()}
		sections, byID[s.id] = append(sections, s), s
	}
	// With a count of segments, the code may refer to them by number.
	if r.failed || byID[dataCountSection] != nil || !slices.ContainsFunc(sections, namesKnownRelease) {
		return module
	}
	start, ok := rewrite(byID)
	if !ok {
		return module
	}
	if start != nil {
		byID[startSection] = &section{startSection, start}
		sections = slices.Insert(sections, slices.Index(sections, byID[elementSection]), byID[startSection])
	}
	if !slices.ContainsFunc(sections, namesFunctions) {
		reorder(byID)
	}
	out := []byte(header)
	for _, s := range sections {
		out = appendSized(append(out, s.id), s.data)
	}
	return out
}

// namesFunctions reports whether s is the section that names functions, by index, for a debugger.
func namesFunctions(s *section) bool {
	return s.id == customSection && string((&reader{data: s.data}).sized()) == "name"
}

// namesKnownRelease reports whether s is the section in which Go's linker names
// its version, and that version is known. A development version, or one with
// experiments turned on, is not.
func namesKnownRelease(s *section) bool {
	r := reader{data: s.data}
	if s.id != customSection || string(r.sized()) != "producers" {
		return false
	}
	_, field, _, language, release := r.unsigned(), string(r.sized()), r.unsigned(), string(r.sized()), string(r.sized())
	return field == "language" && language == "Go" && !strings.ContainsAny(release, " -") && slices.Contains(knownReleases, version.Lang(release))
}

// rewrite changes the sections, and returns the contents of a start section if it needs one.
func rewrite(byID map[byte]*section) (start []byte, ok bool) {
	var m memory
	if data := byID[dataSection]; data != nil {
		if m, ok = readMemory(data.data); !ok {
			return nil, false
		}
		defer func() { data.data = m.encode() }()
	}
	types, imports, functions, code := byID[typeSection], byID[importSection], byID[functionSection], byID[codeSection]
	if types == nil || imports == nil || functions == nil || code == nil || !onlyFunctions(imports) {
		return nil, true
	}
	// declare adds functions of one type.
	declare := func(kind []byte, bodies ...[]byte) {
		functions.add(slices.Repeat([][]byte{appendUnsigned(nil, types.count())}, len(bodies))...)
		types.add(kind)
		code.add(bodies...)
	}
	h, s := helpers{first: imports.count() + functions.count()}, readSymbols(m, functions.count())
	code.data = rewriteCode(code.data, &h, s.functions...)
	declare(helperType, h.encode()...)
	if s.functions == nil {
		return nil, true
	}
	if !s.writeTables() || byID[startSection] != nil || byID[elementSection] == nil {
		return nil, false
	}
	if unpack := s.packRecords(); unpack != nil {
		start = appendUnsigned(nil, imports.count()+functions.count())
		declare(startType, appendSized(nil, unpack.encode()))
	}
	return start, true
}

// onlyFunctions reports whether each import takes up the index of a function.
func onlyFunctions(imports *section) bool {
	r := reader{data: imports.data}
	for n := r.unsigned(); n > 0 && !r.failed; n-- {
		_, _, kind, _ := r.sized(), r.sized(), r.byte(), r.unsigned()
		r.require(kind == 0)
	}
	return r.finished()
}

// count returns the number of entries in a section.
func (s *section) count() int64 { return (&reader{data: s.data}).unsigned() }

func (s *section) add(entries ...[]byte) {
	r := reader{data: s.data}
	count := appendUnsigned(nil, r.unsigned()+int64(len(entries)))
	s.data = slices.Concat(count, r.data, slices.Concat(entries...))
}
