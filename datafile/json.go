package datafile

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/scanner"
	"unicode"

	"github.com/tandem-gpu/tandem/internal/remedy"
	"github.com/tandem-gpu/tandem/internal/shaders/number"
)

// maxDepth bounds the nesting of JSON and of a .npy header.
const maxDepth = 64

// A jsonReader streams JSON. It is built on text/scanner rather than
// encoding/json, which gives no line numbers and refuses the NaN and Infinity
// that Python writes. Comments and trailing commas pass too.
type jsonReader struct {
	*decoder
	scanner scanner.Scanner
	token   rune
	depth   int
	err     error // the first one; after it every token is EOF

	element []byte // the one being filled
	values  int    // how many were placed by position

	names     *matcher
	known     map[string]match // of each key met
	sources   []int            // of the current object: absent, or 0 once set
	noSources []int            // absent for each slot
	leftOut   map[string]bool
	columns   jsonColumns
}

// A match is the slot that a key stands for, or absent or surplus.
type match struct{ slot, rank int }

// surplus is the slot of an item past the end of a vector or array.
const surplus = -2

func (d *decoder) readJSON() error {
	in, err := openText(d.in)
	if err != nil {
		return err
	}
	r := &jsonReader{decoder: d, names: d.newMatcher(), known: map[string]match{}, leftOut: map[string]bool{}}
	r.noSources = slices.Repeat([]int{absent}, len(d.slots))
	r.scanner.Init(in)
	r.scanner.Mode = scanner.ScanIdents | scanner.ScanStrings | scanner.ScanComments | scanner.SkipComments
	r.scanner.IsIdentRune = func(c rune, _ int) bool {
		return unicode.IsDigit(c) || c == '.' || c == '-' || c == '+' || unicode.IsLetter(c)
	}
	r.scanner.Error = func(_ *scanner.Scanner, message string) {
		if message != "invalid char escape" { // JSON's escapes are not Go's; text checks them.
			r.fail(r.scanner.Pos(), "%s; the file must be JSON in UTF-8", message)
		}
	}
	// Several values in a row are JSON Lines.
	for r.next(); r.token != scanner.EOF; {
		start := r.scanner.Position
		if r.item(true); r.values%len(d.slots) != 0 {
			r.fail(start, "%d values are not a whole number of elements: %s", r.values, d.takes())
		}
	}
	if r.err == nil && len(r.leftOut) > 0 && d.Columns == nil {
		d.warnLeftOut(quoteAll(slices.Sorted(maps.Keys(r.leftOut))))
	}
	return r.err
}

func (r *jsonReader) next() {
	if r.err == nil {
		r.token = r.scanner.Scan()
	}
	if r.err != nil {
		r.token = scanner.EOF
	}
}

func (r *jsonReader) fail(at scanner.Position, format string, args ...any) {
	if r.err == nil {
		r.err, r.token = errorAt(at.Line, at.Column, format, args...), scanner.EOF
	}
}

func (r *jsonReader) unexpected(want string) {
	found := quote(r.scanner.TokenText())
	if r.token == scanner.EOF {
		found = "the end of the file"
	}
	r.fail(r.scanner.Position, "found %s where JSON needs %s", found, want)
}

// each calls item for each item of the array or object that opens at the token.
func (r *jsonReader) each(closer rune, item func()) {
	if r.depth++; r.depth > maxDepth {
		r.fail(r.scanner.Position, "the values are nested more than %d deep", maxDepth)
	}
	for r.next(); r.token != closer && r.err == nil; {
		if item(); r.token == ',' {
			r.next()
		} else if r.token != closer {
			r.unexpected("a comma or " + string(closer))
		}
	}
	r.next()
	r.depth--
}

// text returns the word or the string at the token.
func (r *jsonReader) text() string {
	text := r.scanner.TokenText()
	switch {
	case r.token == scanner.Ident:
		return text
	case r.token != scanner.String:
		r.unexpected("a value")
		return ""
	case !strings.Contains(text, `\`):
		return strings.Trim(text, `"`)
	}
	var unescaped string
	if json.Unmarshal([]byte(text), &unescaped) != nil {
		r.unexpected("a string with valid escapes")
	}
	return unescaped
}

// item reads numbers that are placed by position, and objects that are elements.
func (r *jsonReader) item(top bool) {
	switch {
	case r.token == '[':
		r.array(top)
	case r.token == '{' && r.values%len(r.slots) == 0:
		r.object(top)
	case r.Columns != nil:
		r.unexpected("an object, to choose columns from")
	default:
		slot := r.values % len(r.slots)
		if slot == 0 {
			r.element = r.appendElement()
		}
		r.set(r.element, slot)
		r.values++
	}
}

// array checks that its items divide into elements, so that pairs are never
// regrouped as triples. Only the outermost array may be one flat list.
func (r *jsonReader) array(top bool) {
	first, size := r.values, -1
	r.each(']', func() {
		start, before, flat := r.scanner.Position, r.values, top && r.token != '[' && !r.isStruct()
		isList := r.token == '['
		r.item(false)
		count := r.values - before
		spans := r.values-first > len(r.slots)
		switch {
		case size >= 0 && count != size && (spans || !r.isStruct()):
			r.fail(start, "this item has %d values, but the one before has %d, and %s", count, size, r.takes())
		case spans && count%len(r.slots) != 0 && !flat, isList && !r.hasGroupsOf(count):
			r.fail(start, "the lists do not divide into elements here: %s", r.takes())
		}
		size = count
	})
	// Inner lists close first, so the first list at each depth leads the axes so far.
	if first == 0 && size > 0 && size%len(r.slots) == 0 {
		r.axes = slices.Insert(r.axes, 0, r.values/size)
	}
}

// The forms that the outermost object can take.
const (
	oneElement = iota // or columns
	wrapper           // {"name": [elements]}
	indexed           // {"0": element, "1": element}
)

// object reads an element by its keys. The outermost one may hold many.
func (r *jsonReader) object(top bool) {
	start, form := r.scanner.Position, oneElement
	var order indexOrder
	r.sources = append(r.sources[:0], r.noSources...)
	r.element, top = nil, top && len(r.out) == 0
	r.each('}', func() {
		key := r.key()
		undecided := top && len(r.out) == 0 && form == oneElement
		switch {
		case form == indexed || undecided && len(r.leftOut) == 0 && r.isIndexed(key):
			form = indexed
			order.add(key)
			r.indexedItem()
		case undecided && r.isWrapper(key):
			form = wrapper
			r.array(true)
		case form == wrapper || r.columns.lengths != nil && !r.opens():
			r.named(key, func(string) { r.leaveOut(key) })
		case top && r.opens():
			r.columnOrField(key)
		default:
			r.named(key, r.setNamed)
		}
	})
	switch {
	case form != oneElement:
		r.checkOrder(start, order)
	case r.columns.lengths != nil:
		r.endColumns(start)
	case r.names.missing(r.sources) != nil || r.element == nil:
		r.fail(start, "this object has no %s; %w", list(r.names.missing(r.sources)), r.otherKeys())
	default:
		r.values += len(r.slots)
	}
}

func (r *jsonReader) opens() bool { return r.token == '[' || r.token == '{' }

// isWrapper reports whether the list under a key holds the elements. The buffer
// may share its name with one of its columns.
func (r *jsonReader) isWrapper(key string) bool {
	if r.token != '[' || !strings.EqualFold(key, r.name) {
		return false
	}
	for unicode.IsSpace(r.scanner.Peek()) {
		r.scanner.Next()
	}
	isColumn := len(r.slots) > 1 && r.lookUp(key).rank < ranks || r.isStruct() && r.lookUp(subscript(key, 0)).rank < ranks
	return r.scanner.Peek() == '{' || r.Columns == nil && !isColumn
}

func (r *jsonReader) isIndexed(key string) bool {
	return r.Columns == nil && isIndex(key) && r.lookUp(key).rank == ranks && (r.token == '{' || r.token != '[' && len(r.slots) == 1)
}

func (r *jsonReader) indexedItem() {
	start, before := r.scanner.Position, r.values
	if r.item(false); r.values-before != len(r.slots) {
		r.fail(start, "this item has %d values, but %s", r.values-before, r.takes())
	}
}

// otherKeys ends the error of a field that no key gives.
func (r *jsonReader) otherKeys() error {
	if len(r.leftOut) == 0 {
		return errors.New(r.takes())
	}
	return fmt.Errorf("the keys that match no field are %s. Rename them, or %w", list(quoteAll(slices.Sorted(maps.Keys(r.leftOut)))), remedy.ChooseColumns{})
}

func (r *jsonReader) key() string {
	if r.token != scanner.String {
		r.unexpected("a key in double quotes")
	}
	key := r.text()
	if r.next(); r.token != ':' {
		r.unexpected("a colon")
	}
	r.next()
	return key
}

// named calls leaf, with its path, for each plain value in the value at the token.
func (r *jsonReader) named(path string, leaf func(path string)) {
	switch r.token {
	case '{':
		r.each('}', func() { r.named(member(path, r.key()), leaf) })
	case '[':
		i := 0
		r.each(']', func() { r.named(subscript(path, i), leaf); i++ })
	default:
		leaf(path)
	}
}

// maxKeys bounds the memory spent on keys that match nothing.
const maxKeys = 1000

func (r *jsonReader) lookUp(path string) match {
	m, ok := r.known[path]
	if ok {
		return m
	}
	if m.slot, m.rank = r.names.find(path); m.rank == ranks {
		m.slot = absent
		if i := strings.LastIndex(path, "["); i > 0 && r.Columns == nil {
			if _, rank := r.names.find(subscript(path[:i], 0)); rank < withoutUnit {
				m.slot = surplus
			}
		}
	}
	if len(r.known) < len(r.slots)+maxKeys {
		r.known[path] = m
	}
	return m
}

// slotOf returns the slot for a key, or absent.
func (r *jsonReader) slotOf(path string) int {
	slot := r.lookUp(path).slot
	if slot == surplus {
		r.fail(r.scanner.Position, "%s is past the end of its field: %s", quote(path), r.takes())
		return absent
	}
	return slot
}

func (r *jsonReader) setNamed(path string) {
	switch slot := r.slotOf(path); {
	case slot == absent:
		r.leaveOut(path)
	case r.sources[slot] != absent:
		r.failTwice(path, slot)
	default:
		if r.element == nil {
			r.element = r.appendElement()
		}
		r.sources[slot] = 0
		r.set(r.element, slot)
	}
}

func (r *jsonReader) failTwice(path string, slot int) {
	r.fail(r.scanner.Position, "%s gives %s a second time; remove one", quote(path), r.names.names[slot])
}

func (r *jsonReader) leaveOut(path string) {
	if len(r.leftOut) < maxKeys {
		r.leftOut[path] = true
	}
	r.text()
	r.next()
}

func (r *jsonReader) set(element []byte, slot int) {
	s, text := r.slots[slot], r.text()
	bits, err := number.Parse(s.kind, strings.TrimSpace(text))
	if text == "null" {
		r.fail(r.scanner.Position, "%s is null; fill it in (a float may be NaN), or remove its element", r.names.names[slot])
	} else if err != nil {
		r.fail(r.scanner.Position, "%s for %s %v", quote(text), r.names.names[slot], err)
	}
	s.store(element, bits)
	r.next()
}
