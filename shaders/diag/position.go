// Package diag holds source positions and the compiler's messages. Every stage
// of the compiler, and every backend that reports a line, speaks through it.
package diag

import (
	"fmt"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"
)

// Pos is a byte offset into a FileSet. The zero Pos is no position. Lines and
// columns are worked out only when a message needs them.
type Pos uint32

// Position is a place in the author's text.
type Position struct {
	File   string
	Line   int    // from 1; 0 when unknown
	Column int    // in characters, from 1
	Source string // the text of the line
}

// String returns "file:line:column", or the file alone when the line is unknown.
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// FileSet is the files of one compilation. Once built, it is safe for concurrent use.
type FileSet struct {
	Files []*File
	end   Pos
}

// File is one source text in a FileSet.
type File struct {
	Name  string
	Text  string
	base  Pos
	marks []lineMark

	indexed sync.Once
	starts  []int32 // the offset of each line
}

// lineMark records a #line directive.
type lineMark struct {
	offset, line int
	name         string
}

// Add appends a file to the set.
func (s *FileSet) Add(name, text string) *File {
	f := &File{Name: name, Text: text, base: s.end + 1}
	s.end = f.base + Pos(len(text))
	s.Files = append(s.Files, f)
	return f
}

// Pos returns the position of a byte offset in the file.
func (f *File) Pos(offset int) Pos { return f.base + Pos(offset) }

// Renumber says that the line starting at offset is the given line of the named
// file. Calls must come in order of offset.
func (f *File) Renumber(offset, line int, name string) {
	f.marks = append(f.marks, lineMark{offset, line, name})
}

// Position resolves p. The zero Pos gives the first file's name and no line.
func (s *FileSet) Position(p Pos) Position {
	if len(s.Files) == 0 {
		return Position{}
	}
	if p == 0 || p > s.end {
		return Position{File: s.Files[0].Name}
	}
	f, offset := s.locate(p)
	name, number, start := f.line(offset)
	line, _, _ := strings.Cut(f.Text[start:], "\n")
	return Position{
		File:   name,
		Line:   number,
		Column: utf8.RuneCountInString(f.Text[start:offset]) + 1,
		Source: strings.TrimSuffix(line, "\r"),
	}
}

// Line returns the line number of p, or 0, in logarithmic time.
func (s *FileSet) Line(p Pos) int {
	_, line := s.FileLine(p)
	return line
}

// FileLine is Line with the name of the file.
func (s *FileSet) FileLine(p Pos) (file string, line int) {
	if p == 0 || p > s.end {
		return "", 0
	}
	f, offset := s.locate(p)
	file, line, _ = f.line(offset)
	return file, line
}

func (s *FileSet) locate(p Pos) (f *File, offset int) {
	f = s.Files[sort.Search(len(s.Files), func(i int) bool { return s.Files[i].base > p })-1]
	return f, int(p - f.base)
}

// line returns the file name and line number that the author knows an offset
// by, and the offset at which its line starts.
func (f *File) line(offset int) (name string, number, start int) {
	f.indexed.Do(func() {
		f.starts = make([]int32, 1, strings.Count(f.Text, "\n")+1)
		for i := range len(f.Text) {
			if f.Text[i] == '\n' {
				f.starts = append(f.starts, int32(i+1))
			}
		}
	})
	index := func(offset int) int {
		return sort.Search(len(f.starts), func(i int) bool { return int(f.starts[i]) > offset }) - 1
	}
	mark := lineMark{0, 1, f.Name}
	if i := sort.Search(len(f.marks), func(i int) bool { return f.marks[i].offset > offset }); i > 0 {
		mark = f.marks[i-1]
	}
	at := index(offset)
	return mark.name, mark.line + at - index(mark.offset), int(f.starts[at])
}
