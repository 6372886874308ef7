package check

import (
	"strings"

	"github.com/tandem-gpu/tandem/shaders/diag"
	"github.com/tandem-gpu/tandem/shaders/internal/syntax"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// qualifierSet is a set of the sorts of qualifier.
type qualifierSet uint32

const (
	qConst qualifierSet = 1 << iota
	qIn
	qOut
	qUniform
	qBuffer
	qShared
	qMemory
	qPrecision
	qPrecise
	qGraphics // interpolation and the like, which only other stages have

	qPacking
	qMatrix
	qFormat
	qPush
	qBinding
	qSet
	qLocation
	qOffset
	qAlign
	qConstantID
	qLocalSize

	qStorage = qIn | qOut | qUniform | qBuffer | qShared
)

// qualifiers is a declaration's qualifiers, the last of each sort prevailing.
type qualifiers struct {
	has     qualifierSet
	written []writtenQualifier

	memory                              tree.Memory
	packing                             string
	rowMajor                            bool
	format                              tree.Format
	binding, set, offset, align, specID int
	size, sizeID                        [3]int // the ids plus one; 0 when not given
}

type writtenQualifier struct {
	syntax.Ident
	sort qualifierSet
}

func (c *checker) qualifiers(list []syntax.Qualifier) *qualifiers {
	q := &qualifiers{binding: -1}
	for _, item := range list {
		var sort qualifierSet
		switch {
		case !item.Layout:
			sort = q.keyword(item.Text)
			if q.has&sort&(qConst|qPrecision) != 0 || sort&qStorage != 0 && q.conflicts(sort) {
				c.fail(item.Pos, "'%s' repeats or contradicts an earlier qualifier; keep one of them", item.Text)
			}
		case item.Value == nil:
			sort = c.layoutFlag(q, item)
		default:
			sort = c.layoutValue(q, item)
		}
		q.has |= sort
		q.written = append(q.written, writtenQualifier{item.Ident, sort})
	}
	return q
}

// conflicts reports whether q cannot take one more storage qualifier. Only "in out" combine.
func (q *qualifiers) conflicts(sort qualifierSet) bool {
	old := q.has & qStorage
	return old != 0 && (old&sort != 0 || old|sort != qIn|qOut)
}

func (q *qualifiers) keyword(word string) qualifierSet {
	switch word {
	case "const":
		return qConst
	case "in":
		return qIn
	case "out":
		return qOut
	case "inout":
		return qIn | qOut
	case "uniform":
		return qUniform
	case "buffer":
		return qBuffer
	case "shared":
		return qShared
	case "lowp", "mediump", "highp":
		return qPrecision
	case "precise", "nonuniformEXT":
		return qPrecise
	case "readonly":
		q.memory |= tree.ReadOnly
	case "writeonly":
		q.memory |= tree.WriteOnly
	case "volatile":
		q.memory |= tree.Volatile
	case "restrict":
		q.memory |= tree.Restrict
	case "coherent", "devicecoherent", "queuefamilycoherent", "workgroupcoherent", "subgroupcoherent", "nonprivate":
		q.memory |= tree.Coherent
	case "nontemporal":
	default:
		return qGraphics
	}
	return qMemory
}

const (
	layoutFlags  = "std140 std430 scalar shared packed row_major column_major push_constant"
	layoutValues = "binding set location offset align constant_id local_size_x local_size_y local_size_z " +
		"local_size_x_id local_size_y_id local_size_z_id"
)

func (c *checker) layoutFlag(q *qualifiers, item syntax.Qualifier) qualifierSet {
	switch word := strings.ToLower(item.Text); word {
	case "std140", "std430", "scalar", "shared", "packed":
		q.packing = word
		return qPacking
	case "row_major", "column_major":
		q.rowMajor = word == "row_major"
		return qMatrix
	case "push_constant":
		return qPush
	default:
		if _, ok := tree.Format(word).Info(); !ok {
			c.unknownLayout(item)
		}
		q.format = tree.Format(word)
		return qFormat
	}
}

func (c *checker) layoutValue(q *qualifiers, item syntax.Qualifier) qualifierSet {
	number := func(least, most int) int {
		n := integer(c.constantInteger(item.Value, item.Text))
		if n < least || n > most {
			c.fail(item.Value.Start(), "%s must be from %d to the limit of %d, and this is %d", item.Text, least, most, n)
		}
		return n
	}
	const maxID = 1<<31 - 2
	switch word := strings.ToLower(item.Text); word {
	case "binding":
		q.binding = number(0, maxBinding)
		return qBinding
	case "set":
		q.set = number(0, maxBinding)
		return qSet
	case "location":
		number(0, maxID)
		return qLocation
	case "offset":
		q.offset = number(0, maxBlockBytes)
		return qOffset
	case "align":
		if q.align = number(1, maxBlockBytes); q.align&(q.align-1) != 0 {
			c.fail(item.Value.Start(), "align must be a power of two, and this is %d", q.align)
		}
		return qAlign
	case "constant_id":
		q.specID = number(0, maxID)
		return qConstantID
	case "local_size_x", "local_size_y", "local_size_z":
		q.size[word[len("local_size_")]-'x'] = number(1, maxInvocations)
	case "local_size_x_id", "local_size_y_id", "local_size_z_id":
		q.sizeID[word[len("local_size_")]-'x'] = number(0, maxID) + 1
	default:
		c.unknownLayout(item)
	}
	return qLocalSize
}

func (c *checker) unknownLayout(item syntax.Qualifier) {
	word := strings.ToLower(item.Text)
	names := strings.Fields(layoutFlags)
	for _, f := range tree.Formats() {
		names = append(names, string(f.Format))
	}
	switch {
	case hasWord(layoutValues, word):
		c.fail(item.Pos, "%s needs a value; write %[1]s = N", item.Text)
	case hasWord(strings.Join(names, " "), word):
		c.fail(item.Pos, "%s takes no value; remove it", item.Text)
	case word == "local_size_variable":
		c.fail(item.Pos, "a variable group size is not supported; use local_size_x_id and set it when compiling")
	case strings.HasPrefix(word, "buffer_reference"):
		c.fail(item.Pos, "buffer references are not supported, as WebGPU has no pointers; bind the buffer and pass an index")
	}
	names = append(names, strings.Fields(layoutValues)...)
	c.failUnknown(item.Pos, "unknown layout qualifier '%s'; %s", item.Text, remedy(word, names, "a compute shader has no use for it"))
}

func hasWord(list, word string) bool { return strings.Contains(" "+list+" ", " "+word+" ") }

// allow refuses the first qualifier outside the set.
func (q *qualifiers) allow(c *checker, what string, set qualifierSet) {
	for _, w := range q.written {
		if w.sort&^set != 0 {
			c.fail(w.Pos, "'%s' does not apply to %s; remove it", w.Text, what)
		}
	}
}

// pos returns the place of the last qualifier of a sort.
func (q *qualifiers) pos(sort qualifierSet) (pos diag.Pos) {
	for _, w := range q.written {
		if w.sort&sort != 0 {
			pos = w.Pos
		}
	}
	return pos
}

// isPrecise reports whether q has that word, and notes it in the module.
func (c *checker) isPrecise(q *qualifiers) bool {
	for _, w := range q.written {
		if w.sort == qPrecise && w.Text == "precise" {
			c.m.Precise = true
			return true
		}
	}
	return false
}
