package datafile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

// The format is described in NumPy's reference, under numpy.lib.format. The best
// kept Go library for it, npyio 0.14, does not serve: it refuses version 3, panics
// on a damaged header, and decodes whole arrays only, in the file's type and order,
// while its parser of types, which would let us stream, is internal.

const (
	npyMagic = "\x93NUMPY"
	// maxHeaderBytes and maxItemBytes are far above what NumPy itself writes.
	maxHeaderBytes = 1 << 20
	maxItemBytes   = 1 << 26
)

// An npyHeader describes an array of items, each of one or more values.
type npyHeader struct {
	shape      []int
	fortran    bool
	structured bool
	values     []npyValue
	itemSize   int
}

// An npyValue is a number in an item. One with no kind is text or the like.
type npyValue struct {
	slot
	name      string
	bigEndian bool
}

func readNPYHeader(in io.Reader) (*npyHeader, error) {
	start := make([]byte, 12)
	_, err := io.ReadFull(in, start[:10])
	switch {
	case bytes.HasPrefix(start, []byte("PK")):
		return nil, errorf("this is an .npz archive; write one of its arrays with numpy.save")
	case err != nil || !bytes.HasPrefix(start, []byte(npyMagic)):
		return nil, errorf("this is not a .npy file; write it with numpy.save, or call it .bin if it is raw bytes")
	case start[6] < 1 || start[6] > 3:
		return nil, errorf("this is version %d of the .npy format; versions 1 to 3 can be read", start[6])
	case start[6] > 1:
		_, err = io.ReadFull(in, start[10:])
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > maxHeaderBytes {
		return nil, errorf("the .npy header is longer than %d bytes", maxHeaderBytes)
	}
	text := make([]byte, length)
	if err == nil {
		_, err = io.ReadFull(in, text)
	}
	if err != nil {
		return nil, errorf("the file ends inside its header; it was cut short")
	}
	if start[6] < 3 {
		text, _ = charmap.ISO8859_1.NewDecoder().Bytes(text) // Every byte has a meaning.
	}
	return parseNPYHeader(string(text))
}

const damagedHeader = "the .npy header is damaged; write the file again with numpy.save"

func parseNPYHeader(text string) (*npyHeader, error) {
	p := &literalParser{tokens: pythonToken().FindAllString(text, -1)}
	entries, _ := p.value(0).([]any)
	dict := map[string]any{}
	for i := 0; i+1 < len(entries); i += 2 {
		key, _ := entries[i].(string)
		dict[key] = entries[i+1]
	}
	h := &npyHeader{}
	var hasOrder, hasShape bool
	h.fortran, hasOrder = dict["fortran_order"].(bool)
	h.shape, hasShape = lengths(dict["shape"])
	if p.broken || !hasOrder || !hasShape {
		return nil, errorf(damagedHeader)
	}
	_, h.structured = dict["descr"].([]any)
	return h, h.add("", dict["descr"], nil)
}

func lengths(tuple any) (shape []int, ok bool) {
	items, ok := tuple.([]any)
	for _, item := range items {
		n, isNumber := item.(int)
		shape, ok = append(shape, n), ok && isNumber
	}
	return shape, ok && len(shape) <= maxDepth
}

// add appends the values of a field, which is an array if it has a shape.
func (h *npyHeader) add(name string, descr any, shape []int) error {
	if len(shape) > 0 {
		for i := range shape[0] {
			before := h.itemSize
			if err := h.add(subscript(name, i), descr, shape[1:]); err != nil || h.itemSize == before {
				return err
			}
		}
		return nil
	}
	switch descr := descr.(type) {
	case string:
		return h.addPlain(name, descr)
	case []any:
		for _, entry := range descr {
			if err := h.addField(name, entry); err != nil {
				return err
			}
		}
		return nil
	}
	return errorf(damagedHeader)
}

// addField takes (name, type) or (name, type, shape). A name may be (title, name).
func (h *npyHeader) addField(path string, entry any) error {
	parts, _ := entry.([]any)
	if len(parts) == 2 {
		parts = append(parts, []any{})
	}
	if len(parts) != 3 {
		return errorf(damagedHeader)
	}
	if titled, ok := parts[0].([]any); ok && len(titled) == 2 {
		parts[0] = titled[1]
	}
	name, isName := parts[0].(string)
	shape, isShape := lengths(parts[2])
	const longestPath = 1024
	if !isName || !isShape || len(path)+len(name) > longestPath {
		return errorf(damagedHeader)
	}
	if name != "" { // Padding has none.
		name = member(path, name)
	}
	return h.add(name, parts[1], shape)
}

var typeString = pattern(`^([<>|=]?)([a-zA-Z])(\d{1,8})(\[\w+\])?$`)

func (h *npyHeader) addPlain(name, descr string) error {
	match := typeString().FindStringSubmatch(descr)
	if match == nil {
		return errorf("the array holds %s, such as Python objects, not numbers; convert it with astype", quote(descr))
	}
	size, _ := strconv.Atoi(match[3])
	add := func(name, code string, offset, size int) {
		h.values = append(h.values, npyValue{slot{scalar{scalars[code], size}, h.itemSize + offset}, name, match[1] == ">"})
	}
	switch code := match[2] + match[3]; {
	case scalars[code] != tree.NoKind:
		add(name, code, 0, size)
	case code == "c8" || code == "c16":
		for i := range 2 {
			add(subscript(name, i), fmt.Sprint("f", size/2), i*size/2, size/2)
		}
	default:
		if !h.structured {
			return errorf("the array holds %s, which a shader cannot take; convert it with astype", quote(descr))
		}
		if match[2] == "U" {
			size *= 4
		}
		h.values = append(h.values, npyValue{name: name})
	}
	if h.itemSize += size; h.itemSize > maxItemBytes || len(h.values) > maxSlots {
		return errorf("one item of the array is too large")
	}
	return nil
}

// goEscapes turns the escapes of a Python string into Go's.
var goEscapes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `"`, `\"`, `\x`, `\u00`)

var pythonToken = pattern(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\w+|\S`)

// A literalParser reads the Python literals of a header: strings, integers,
// bools, and lists, tuples and dicts, all three as []any.
type literalParser struct {
	tokens []string
	broken bool
}

func (p *literalParser) value(depth int) any {
	if len(p.tokens) == 0 || depth > maxDepth {
		p.broken = true
		return nil
	}
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	switch opener := strings.Index("([{", token); {
	case opener >= 0:
		return p.items(")]}"[opener:opener+1], depth)
	case token == "True" || token == "False":
		return token == "True"
	case len(token) > 1 && (token[0] == '\'' || token[0] == '"'):
		text := token[1 : len(token)-1]
		if plain, err := strconv.Unquote(`"` + goEscapes.Replace(text) + `"`); err == nil {
			return plain
		}
		return text
	}
	n, err := strconv.Atoi(strings.TrimSuffix(token, "L")) // Python 2's long
	p.broken = p.broken || err != nil
	return n
}

func (p *literalParser) items(closer string, depth int) []any {
	items := []any{}
	for !p.broken && !p.skip(closer) {
		items = append(items, p.value(depth+1))
		_ = p.skip(",") || p.skip(":")
	}
	return items
}

func (p *literalParser) skip(token string) bool {
	found := len(p.tokens) > 0 && p.tokens[0] == token
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

// npyStart returns the bytes before the data of an array of elements.
func (e *Element) npyStart(shape []int) []byte {
	base, inner := e.root.base()
	dict := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }", base.descr(), tuple(append(shape[:len(shape):len(shape)], inner...)))
	// Version 1 has a 16-bit length and Latin-1 text; version 3 has 32 bits and UTF-8.
	const alignment = 64
	version, lengthSize := byte(1), 2
	if len(dict)+alignment > 0xffff || strings.ContainsFunc(dict, func(r rune) bool { return r > 0x7f }) {
		version, lengthSize = 3, 4
	}
	start := append([]byte(npyMagic), version, 0)
	dict += strings.Repeat(" ", alignment-1-(len(start)+lengthSize+len(dict))%alignment) + "\n"
	start = binary.LittleEndian.AppendUint32(start, uint32(len(dict)))[:len(start)+lengthSize]
	return append(start, dict...)
}

// descr returns the type of a scalar or struct, with no padding.
func (n *node) descr() string {
	if n.complex {
		return fmt.Sprintf("'<c%d'", 2*n.item.scalar.size)
	}
	for code, kind := range scalars {
		if kind == n.scalar.kind && code[1] == '1' {
			return "'|" + code + "'"
		} else if kind == n.scalar.kind {
			return "'<" + code + "'"
		}
	}
	var fields []string
	for _, f := range n.fields {
		base, shape := f.base()
		text := "('" + pythonEscapes.Replace(f.name) + "', " + base.descr()
		if shape != nil {
			text += ", " + tuple(shape)
		}
		fields = append(fields, text+")")
	}
	return "[" + strings.Join(fields, ", ") + "]"
}

var pythonEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`)

func tuple(numbers []int) string {
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ")
	if len(numbers) == 1 {
		text += ","
	}
	return "(" + text + ")"
}
