package differential

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// node is a token of a shader, or a pair of brackets with the nodes between them.
type node struct {
	text, closer string
	inner        []*node
}

// [lane] and [MINE are one token each: they keep the lanes' atomics apart, which no check would miss.
// Nor would one miss the word precise.
var tokenPattern = regexp.MustCompile(`#.*\n|//.*|\[lane\]|\[MINE|precise \w+|\d[\w.]*(-\d+)?|\.?\w+|<<=|>>=|<<|>>|\+\+|--|&&|\|\||\^\^|[-+*/%&|^<>=!]=|\S`)

func parseNodes(source string) []*node {
	open := []*node{{}}
	for _, text := range tokenPattern.FindAllString(source, -1) {
		top, n := open[len(open)-1], &node{text: text}
		switch {
		case strings.HasPrefix(text, "//"):
		case text == top.closer:
			open = open[:len(open)-1]
		default:
			top.inner = append(top.inner, n)
			if n.closer = map[string]string{"(": ")", "[": "]", "[MINE": "]", "{": "}"}[text]; n.closer != "" {
				open = append(open, n)
			}
		}
	}
	return open[0].inner
}

func (n *node) isWord() bool {
	c := n.text[0]
	return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// isSuffix reports whether n may select from, or call, what comes before it.
func (n *node) isSuffix() bool { return strings.IndexByte("([.", n.text[0]) >= 0 }

func (n *node) isOperator() bool { return !n.isWord() && !n.isSuffix() }

// format writes nodes with a line for each statement.
func format(b *strings.Builder, list []*node, lineEnd string) {
	for i, n := range list {
		switch {
		case i == 0 || n.text == ";" || n.text == "," || list[i-1].text[0] == '#':
		case list[i-1].text == ";" || list[i-1].text == "{":
			b.WriteString(lineEnd)
		case !n.isSuffix() || list[i-1].isOperator():
			b.WriteByte(' ')
		}
		b.WriteString(n.text)
		if n.text == "{" && len(n.inner) > 0 {
			b.WriteString(lineEnd + "  ")
			format(b, n.inner, lineEnd+"  ")
			b.WriteString(lineEnd)
		} else {
			format(b, n.inner, " ")
		}
		b.WriteString(n.closer)
	}
}

// weight is what the reducer brings down. A name weighs more than a constant of any type.
func weight(list []*node) (sum int) {
	for _, n := range list {
		if sum += 1 + weight(n.inner); n.isWord() && n.text[0] > '9' && !typeOrTruth.MatchString(n.text) {
			sum += 3
		}
	}
	return sum
}

var (
	typeOrTruth = regexp.MustCompile(`^(true|false|[iub]?vec\d|mat[\dx]+)$`)
	constants   = strings.Fields("1 0 1u 0u true false 1.0 ivec2(1) ivec3(1) ivec4(1) uvec2(1) uvec3(1) uvec4(1) vec2(1) vec3(1) vec4(1) " +
		"bvec2(1) bvec3(1) bvec4(1) mat2(1) mat2x3(1) mat2x4(1) mat3x2(1) mat3(1) mat3x4(1) mat4x2(1) mat4x3(1) mat4(1)")
)

// verdict is what a trial says of a shader.
type verdict uint8

const (
	invalid verdict = iota // it does not compile, or has no one right result
	passes
	fails
)

// reducer knows only GLSL's brackets and semicolons. Most of what it tries does not compile,
// which is quick to find out.
type reducer struct {
	root  node
	trial func(source string) verdict
	done  func() bool
	tried map[string]verdict
}

// reduce returns the smallest text that it finds for which trial fails, until it is done.
func reduce(source string, trial func(string) verdict, done func() bool) string {
	r := &reducer{root: node{inner: parseNodes(source)}, trial: trial, done: done, tried: map[string]verdict{}}
	for r.statements(&r.root) || r.expressions(&r.root) {
	}
	return r.text()
}

func (r *reducer) text() string {
	var b strings.Builder
	format(&b, r.root.inner, "\n")
	return b.String()
}

// replace puts a lighter list in place of parent.inner[from:to], and leaves it there if the shader still fails.
func (r *reducer) replace(parent *node, from, to int, with []*node) verdict {
	old := parent.inner
	if r.done() || weight(with) >= weight(old[from:to]) {
		return invalid
	}
	parent.inner = slices.Concat(old[:from], with, old[to:])
	text := r.text()
	v, known := r.tried[text]
	if !known {
		v = r.trial(text)
		r.tried[text] = v
	}
	if v != fails {
		parent.inner = old
	}
	return v
}

// statements drops statements, or all but a block of one. It goes backwards, so that uses go before declarations.
func (r *reducer) statements(block *node) (changed bool) {
	for to := len(block.inner); to > 0; {
		from := to - 1
		for from > 0 && !endsStatement(block.inner, from-1) {
			from--
		}
		statement := block.inner[from:to]
		if r.replace(block, from, to, nil) == fails {
			changed, statement = true, nil
		}
		for _, n := range slices.Backward(statement) {
			if n.text != "{" {
				continue
			}
			if changed = r.statements(n) || changed; r.replace(block, from, to, n.inner) == fails {
				changed = true
				break
			}
		}
		to = from
	}
	return changed
}

func endsStatement(list []*node, i int) bool {
	next := list[i+1].text
	if list[i].text == "{" {
		return next != ";" && next != "else" && (i == 0 || list[i-1].text != "do")
	}
	return list[i].text == ";" || list[i].text[0] == '#'
}

// expressions drops runs of nodes, and puts an argument or a constant in the place of an operand.
func (r *reducer) expressions(parent *node) (changed bool) {
	const longest = 12
	for from := 0; from < len(parent.inner); from++ {
		end := from
		for end < len(parent.inner) && parent.inner[end].text != ";" {
			end++
		}
		for to := end; to > from; to = min(to-1, from+longest) {
			if r.simplify(parent, from, to) {
				changed, from = true, from-1
				break
			}
		}
	}
	for _, n := range slices.Backward(parent.inner) {
		changed = r.expressions(n) || changed
	}
	return changed
}

func (r *reducer) simplify(parent *node, from, to int) bool {
	list := parent.inner
	if r.replace(parent, from, to, nil) == fails {
		return true
	}
	starts := from == 0 || list[from-1].isOperator() || list[from-1].text == "return"
	if !starts || to < len(list) && !list[to].isOperator() && to-from > 2 || list[to-1].isOperator() {
		return false
	}
	valid := 0
	for _, text := range constants {
		switch r.replace(parent, from, to, parseNodes(text)) {
		case fails:
			return true
		case passes:
			valid++
		}
		if valid == 2 { // the rest would only be conversions of these
			break
		}
	}
	if last := list[to-1]; last.text == "(" && to-from <= 3 {
		for args := last.inner; len(args) > 0; {
			n := slices.IndexFunc(args, func(n *node) bool { return n.text == "," })
			if n < 0 {
				n = len(args)
			}
			if r.replace(parent, from, to, args[:n]) == fails || r.replace(parent, from, to, []*node{{"(", ")", args[:n]}}) == fails {
				return true
			}
			args = args[min(n+1, len(args)):]
		}
	}
	return false
}

// The fault that is planted here is that a device gives ~x for bitfieldReverse(x).
func TestReducerFindsAPlantedFault(t *testing.T) {
	t.Parallel()
	cpu := onDevice(t, "cpu")
	faulty := func(source string, buffers [][]byte) error {
		return cpu(strings.ReplaceAll(source, "bitfieldReverse", "~"), buffers)
	}
	for seed := range uint64(100) {
		source := shader([]uint64{seed}, false)
		if compare(cpu, faulty, source) == nil {
			continue
		}
		small := explain(t, cpu, faulty, source)
		if compare(cpu, faulty, small) == nil || strings.Count(small, "bitfieldReverse") != 1 || len(small) > len(source)/5 {
			t.Fatalf("seed %d, of %d bytes, is reduced to:\n%s", seed, len(source), small)
		}
		t.Log(small)
		return
	}
	t.Fatal("no program shows the fault")
}
