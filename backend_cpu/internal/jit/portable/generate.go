//go:build ignore

// This writes the functions of the steps that do the same in each lane.
package main

import (
	"fmt"
	"go/format"
	"log"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// form is a function on rows.
type form struct {
	op       string // of lir; or else the function's name
	to, from string // the types of the elements of the row d, and of the others
	// value is element # of d, in terms of a[#], b[#] and c[#]. Or it is all the elements of a quad, in terms of the quad's.
	// Without one, the function is written by hand.
	value string
	// rare forms loop over quads. The others are unrolled, since in WebAssembly Go's every jump goes through a table.
	rare bool
	// setup declares d and what the value needs, if those are not just the step's rows.
	setup string
}

const (
	u32, i32, f32 = "uint32", "int32", "float32"
	u64, f64      = "uint64", "float64"
)

var sizes = map[string]int{u32: 4, i32: 4, f32: 4, u64: 8, f64: 8, "quad": 16}

// words holds the operations that have a scalar form too. On rows, the bitwise ones take two lanes at a time.
var words = []form{
	{op: "Add", to: u32, from: u32, value: "a[#] + b[#]"},
	{op: "Sub", to: u32, from: u32, value: "a[#] - b[#]"},
	{op: "Mul", to: u32, from: u32, value: "a[#] * b[#]"},
	{op: "MulHigh", to: u32, from: u32, value: "uint32(uint64(a[#]) * uint64(b[#]) >> 32)", rare: true},
	{op: "And", to: u64, from: u64, value: "a[#] & b[#]"},
	{op: "Or", to: u64, from: u64, value: "a[#] | b[#]"},
	{op: "Xor", to: u64, from: u64, value: "a[#] ^ b[#]"},
	{op: "Shl", to: u32, from: u32, value: "a[#] << (b[#] & 31)", rare: true},
	{op: "Shr", to: u32, from: u32, value: "a[#] >> (b[#] & 31)", rare: true},
	{op: "Sar", to: i32, from: i32, value: "a[#] >> (b[#] & 31)", rare: true},
	{op: "Min", to: i32, from: i32, value: "min(a[#], b[#])", rare: true},
	{op: "Max", to: i32, from: i32, value: "max(a[#], b[#])", rare: true},
	{op: "MinU", to: u32, from: u32, value: "min(a[#], b[#])", rare: true},
	{op: "MaxU", to: u32, from: u32, value: "max(a[#], b[#])", rare: true},
	{op: "Equal", to: u32, from: u32, value: "mask(a[#] == b[#])"},
	{op: "Less", to: u32, from: i32, value: "mask(a[#] < b[#])"},
	{op: "AtMostU", to: u32, from: u32, value: "mask(a[#] <= b[#])"},
	{op: "Select", to: u64, from: u64, value: "c[#] ^ (b[#]^c[#])&a[#]"},
}

var onVectors = []form{
	{op: "AndNot", to: u64, from: u64, value: "a[#] &^ b[#]"},
	{op: "AddF", to: f32, from: f32, value: "a[#] + b[#]"},
	{op: "SubF", to: f32, from: f32, value: "a[#] - b[#]"},
	{op: "MulF", to: f32, from: f32, value: "a[#] * b[#]"},
	{op: "DivF", to: f32, from: f32, value: "a[#] / b[#]", rare: true},
	{op: "SqrtF", to: f32, from: f32, value: "float32(math.Sqrt(float64(a[#])))", rare: true},
	{op: "FMA"},
	{op: "LesserF", to: u32, from: u32, value: "pick(float(a[#]) < float(b[#]), a[#], b[#])", rare: true},
	{op: "GreaterF", to: u32, from: u32, value: "pick(float(a[#]) > float(b[#]), a[#], b[#])", rare: true},
	{op: "EqualF", to: u32, from: f32, value: "mask(a[#] == b[#])", rare: true},
	{op: "LessF", to: u32, from: f32, value: "mask(a[#] < b[#])"},
	{op: "AtMostF", to: u32, from: f32, value: "mask(a[#] <= b[#])"},
	{op: "Nearest", to: f32, from: f32, value: "float32(math.RoundToEven(float64(a[#])))", rare: true},
	{op: "Floor", to: f32, from: f32, value: "float32(math.Floor(float64(a[#])))", rare: true},
	{op: "Ceil", to: f32, from: f32, value: "float32(math.Ceil(float64(a[#])))", rare: true},
	{op: "Trunc", to: f32, from: f32, value: "float32(math.Trunc(float64(a[#])))", rare: true},
	{op: "ToFloat", to: f32, from: i32, value: "float32(a[#])", rare: true},
	{op: "ToInt", to: i32, from: f32, value: "int32(a[#])", rare: true},
	{op: "FromHalf", to: f32, from: u32, value: "texel.FromHalf(uint16(a[#]))", rare: true},
	{op: "ToHalf", to: u32, from: f32, value: "uint32(texel.ToHalf(float64(a[#])))", rare: true},
	{op: "ZipLow", to: u32, from: u32, value: "a[0], b[0], a[1], b[1]", rare: true},
	{op: "ZipHigh", to: u32, from: u32, value: "a[2], b[2], a[3], b[3]", rare: true},
	{op: "Evens", to: u32, from: u32, value: "a[0], a[2], b[0], b[2]", rare: true},
	{op: "Odds", to: u32, from: u32, value: "a[1], a[3], b[1], b[3]", rare: true},
	{op: "WidenLow", to: f64, from: f32, value: "float64(a[0]), float64(a[1])", rare: true},
	{op: "WidenHigh", to: f64, from: f32, value: "float64(a[2]), float64(a[3])", rare: true},
	{op: "Narrow", to: f32, from: f64, value: "float32(a[0]), float32(a[1]), float32(b[0]), float32(b[1])", rare: true},
}

var onWide = []form{
	{op: "Add", to: u64, from: u64, value: "a[#] + b[#]", rare: true},
	{op: "Sub", to: u64, from: u64, value: "a[#] - b[#]", rare: true},
	{op: "AddF", to: f64, from: f64, value: "a[#] + b[#]"},
	{op: "SubF", to: f64, from: f64, value: "a[#] - b[#]"},
	{op: "MulF", to: f64, from: f64, value: "a[#] * b[#]"},
	{op: "DivF", to: f64, from: f64, value: "a[#] / b[#]", rare: true},
	{op: "SqrtF", to: f64, from: f64, value: "math.Sqrt(a[#])", rare: true},
	{op: "FMA", to: f64, from: f64, value: "math.FMA(a[#], b[#], c[#])", rare: true},
	{op: "LesserF", to: u64, from: u64, value: "pick(double(a[#]) < double(b[#]), a[#], b[#])", rare: true},
	{op: "GreaterF", to: u64, from: u64, value: "pick(double(a[#]) > double(b[#]), a[#], b[#])", rare: true},
	{op: "EqualF", to: u64, from: f64, value: "mask64(a[#] == b[#])", rare: true},
	{op: "LessF", to: u64, from: f64, value: "mask64(a[#] < b[#])", rare: true},
	{op: "AtMostF", to: u64, from: f64, value: "mask64(a[#] <= b[#])", rare: true},
	{op: "Nearest", to: f64, from: f64, value: "math.RoundToEven(a[#])", rare: true},
	{op: "Floor", to: f64, from: f64, value: "math.Floor(a[#])", rare: true},
	{op: "Ceil", to: f64, from: f64, value: "math.Ceil(a[#])", rare: true},
	{op: "Trunc", to: f64, from: f64, value: "math.Trunc(a[#])", rare: true},
}

const count, wideCount = "n := s.imm & 31", "n := s.imm & 63"

var byImm = []form{
	{op: "Shl", to: u32, from: u32, value: "a[#] << n", setup: count},
	{op: "Shr", to: u32, from: u32, value: "a[#] >> n", setup: count},
	{op: "Sar", to: i32, from: i32, value: "a[#] >> n", setup: count, rare: true},
}

var wideByImm = []form{
	{op: "Shl", to: u64, from: u64, value: "a[#] << n", setup: wideCount, rare: true},
	{op: "Shr", to: u64, from: u64, value: "a[#] >> n", setup: wideCount, rare: true},
}

// named holds the forms that are in no table. The conversion of a product keeps Go from fusing it with the sum.
var named = []form{
	{op: "productPlus", to: f32, from: f32, value: "float32(a[#]*b[#]) + c[#]"},
	{op: "productMinus", to: f32, from: f32, value: "float32(a[#]*b[#]) - c[#]", rare: true},
	{op: "minusProduct", to: f32, from: f32, value: "c[#] - float32(a[#]*b[#])", rare: true},
	{op: "moveRow", to: "quad", from: "quad", value: "a[#]"},
	{op: "loadRow", to: "quad", value: "from[#]", setup: "from := (*[8]quad)(pointer(m.address(s)))"},
	{op: "storeRow", from: "quad", value: "c[#]", setup: "d := (*[8]quad)(pointer(m.address(s)))"},
	{op: "splat", to: u64, value: "pair", setup: "pair := uint64(m.word(s.a)) * (1<<32 + 1)"},
	{op: "loadSplat", to: u64, value: "pair", setup: "pair := uint64(le.Uint32((*[4]byte)(pointer(m.address(s)))[:])) * (1<<32 + 1)"},
	{
		op: "gather", to: u32, from: u32, value: "gathered(zero, distance, b[#], c[#])", rare: true,
		setup: "zero := uint64(uintptr(unsafe.Pointer(&m.zero)))\ndistance := *m.scalar(s.a) + uint64(s.imm) - zero",
	},
}

var operand = regexp.MustCompile(`\b([abc])\[[#0-9]\]`)

// rows returns the registers that a form takes as rows, with the types of their elements.
func (f form) rows() (names []string, types map[string]string) {
	types = map[string]string{}
	if f.to != "" {
		types["d"] = f.to
	}
	for _, match := range operand.FindAllStringSubmatch(f.value, -1) {
		types[match[1]] = f.from
	}
	return slices.Sorted(maps.Keys(types)), types
}

// quad returns the statement that sets one. It reads all before it writes, as d may be an operand.
func (f form) quad(n int) string {
	each := 1
	if f.to != "" {
		each = 16 / sizes[f.to]
	}
	var left, right []string
	for i := n * each; i < (n+1)*each; i++ {
		left = append(left, fmt.Sprintf("d[%d]", i))
		right = append(right, strings.ReplaceAll(f.value, "#", fmt.Sprint(i)))
	}
	if strings.Contains(f.value, "[") && !strings.Contains(f.value, "#") {
		right = right[:1]
	}
	return strings.Join(left, ", ") + " = " + strings.Join(right, ", ") + "\n"
}

// declare returns a statement that declares the rows as so many bytes, at the addresses that the pattern gives for their names.
func (f form) declare(bytes int, address string) string {
	names, types := f.rows()
	var values []string
	for _, name := range names {
		values = append(values, fmt.Sprintf("(*[%d]%s)(%s)", bytes/sizes[types[name]], types[name], strings.ReplaceAll(address, "#", name)))
	}
	return strings.Join(names, ", ") + " := " + strings.Join(values, ", ") + "\n"
}

func (f form) unrolled() string {
	body := f.declare(128, "m.at(s.#)")
	for n := range 8 {
		if n == 1 || n == 2 || n == 4 {
			body += fmt.Sprintf("if s.lanes == %d {\nreturn s.next\n}\n", 4*n)
		}
		body += f.quad(n)
	}
	return body
}

func (f form) looped() string {
	names, _ := f.rows()
	list := func(pattern string) string {
		return regexp.MustCompile(`\w`).ReplaceAllString(strings.Join(names, ", "), pattern)
	}
	return list("${0}0") + " := " + list("m.at(s.$0)") + "\nfor at, end := uintptr(0), 4*uintptr(s.lanes); at < end; at += 16 {\n" +
		f.declare(16, "unsafe.Add(#0, at)") + f.quad(0) + "}\n"
}

func (f form) scalar() string {
	value := operand.ReplaceAllStringFunc(f.value, func(name string) string {
		word := "m.word(s." + name[:1] + ")"
		if name[0] == 'b' && f.op != "Select" {
			word = "(" + word + " + uint32(s.imm))"
		}
		if f.from == i32 {
			word = "int32(" + word + ")"
		}
		return word
	})
	if f.to == i32 {
		value = "uint32(" + value + ")"
	}
	return "*m.scalar(s.d) = uint64(" + value + ")\n"
}

// files holds their declarations by name.
var files = map[string]string{}

func function(file, name, body string) {
	files[file] += "\n//go:norace\n//go:nocheckptr\nfunc " + name + "(s *step, m *machine) *step {\n" + body + "return s.next\n}\n"
}

func onRows(name string, f form) {
	if f.setup != "" {
		f.setup += "\n"
	}
	switch {
	case f.rare:
		function("looped", name, f.setup+f.looped())
	case strings.HasPrefix(f.to, "float") || strings.HasPrefix(f.from, "float") || f.op == name:
		function("unrolled", name, f.setup+f.unrolled())
	default:
		function("unrolled_int", name, f.setup+f.unrolled())
	}
}

// table writes the functions of some operations, and an array of them.
func table(name, prefix string, forms []form, write func(name string, f form)) {
	array := "\nvar " + name + " = [lir.Move]function{\n"
	for _, f := range forms {
		if f.value != "" {
			write(prefix+f.op, f)
		}
		array += fmt.Sprintf("lir.%s: %s,\n", f.op, prefix+f.op)
	}
	files["tables"] += array + "}\n"
}

func main() {
	table("onScalars", "scalar", words, func(name string, f form) { function("scalar", name, f.scalar()) })
	table("onRows", "row", slices.Concat(words, onVectors), onRows)
	table("onRows64", "wide", onWide, onRows)
	table("byImm", "rowImm", byImm, onRows)
	table("byImm64", "wideImm", wideByImm, onRows)
	for _, f := range named {
		onRows(f.op, f)
	}
	const module = "github.com/tandem-gpu/tandem/"
	for name, text := range files {
		head := "// Code generated by generate.go. DO NOT EDIT.\n\npackage portable\n\n"
		for _, path := range []string{"math", "unsafe", module + "backend_cpu/internal/jit/lir", module + "internal/shaders/texel"} {
			if strings.Contains(text, path[strings.LastIndex(path, "/")+1:]+".") {
				head += fmt.Sprintf("import %q\n", path)
			}
		}
		source, err := format.Source([]byte(head + text))
		if err == nil {
			err = os.WriteFile(name+"_gen.go", source, 0o666)
		}
		if err != nil {
			log.Fatal(name, ": ", err)
		}
	}
}
