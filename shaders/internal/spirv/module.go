package spirv

import (
	"encoding/binary"
	"slices"
	"strings"
)

// id names a type, a value or a label. It is the type of every other operand too.
type id = uint32

// maxWords is the length of the longest instruction.
const maxWords = 1<<16 - 1

// section is a run of instructions.
type section []uint32

// module collects the sections that SPIR-V wants in this order (section 2.4).
type module struct {
	capabilities []uint32
	extensions   []string

	strings, names, decorations, globals, code section

	last     id
	interned map[string]id
	key      []byte
	strip    bool
	tooLong  bool // an instruction has passed maxWords
}

func (m *module) newID() id {
	m.last++
	return m.last
}

func (m *module) put(s *section, op opcode, operands ...uint32) {
	m.tooLong = m.tooLong || len(operands) >= maxWords
	*s = append(append(*s, uint32(len(operands)+1)<<16|uint32(op)), operands...)
}

// literal returns text as operands: UTF-8, ended and padded with zeros.
func literal(text string) []uint32 {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\x00", "?")
	words := make([]uint32, len(text)/4+1)
	for i := range len(text) {
		words[i/4] |= uint32(text[i]) << (i % 4 * 8)
	}
	return words
}

// intern returns the id that stands for an instruction, and whether the caller is the first to ask.
func (m *module) intern(op opcode, operands ...uint32) (_ id, first bool) {
	m.key = binary.LittleEndian.AppendUint16(m.key[:0], uint16(op))
	for _, word := range operands {
		m.key = binary.LittleEndian.AppendUint32(m.key, word)
	}
	if known, ok := m.interned[string(m.key)]; ok {
		return known, false
	}
	m.interned[string(m.key)] = m.newID()
	return m.last, true
}

// declareType returns the one type with these operands.
func (m *module) declareType(op opcode, operands ...uint32) id {
	t, first := m.intern(op, operands...)
	if first {
		m.put(&m.globals, op, append([]uint32{t}, operands...)...)
	}
	return t
}

// declareConstant returns the one constant of type t with these operands.
func (m *module) declareConstant(op opcode, t id, operands ...uint32) id {
	c, first := m.intern(op, append([]uint32{t}, operands...)...)
	if first {
		m.put(&m.globals, op, append([]uint32{t, c}, operands...)...)
	}
	return c
}

func (m *module) pointerTo(class uint32, t id) id { return m.declareType(opTypePointer, class, t) }

// declareGlobal returns a new variable outside any function.
func (m *module) declareGlobal(name string, class uint32, t id, initial ...id) id {
	pointer := m.pointerTo(class, t)
	v := m.newID()
	m.put(&m.globals, opVariable, append([]uint32{pointer, v, class}, initial...)...)
	m.name(v, name)
	return v
}

func (m *module) name(target id, name string) {
	if !m.strip && name != "" {
		m.put(&m.names, opName, append([]uint32{target}, literal(name)...)...)
	}
}

func (m *module) nameMember(t id, member int, name string) {
	if !m.strip {
		m.put(&m.names, opMemberName, append([]uint32{t, uint32(member)}, literal(name)...)...)
	}
}

func (m *module) decorate(target id, decoration ...uint32) {
	m.put(&m.decorations, opDecorate, append([]uint32{target}, decoration...)...)
}

func (m *module) decorateMember(t id, member int, decoration ...uint32) {
	m.put(&m.decorations, opMemberDecorate, append([]uint32{t, uint32(member)}, decoration...)...)
}

func (m *module) enable(capability uint32) {
	if !slices.Contains(m.capabilities, capability) {
		m.capabilities = append(m.capabilities, capability)
	}
}

func (m *module) extend(extension string) {
	if !slices.Contains(m.extensions, extension) {
		m.extensions = append(m.extensions, extension)
	}
}

// assemble returns the whole module. Head is what comes between the extensions and the strings.
func (m *module) assemble(head section) []uint32 {
	start := section{magic, version13, 0, m.last + 1, 0}
	for _, capability := range m.capabilities {
		m.put(&start, opCapability, capability)
	}
	for _, extension := range m.extensions {
		m.put(&start, opExtension, literal(extension)...)
	}
	return slices.Concat(start, head, m.strings, m.names, m.decorations, m.globals, m.code)
}
