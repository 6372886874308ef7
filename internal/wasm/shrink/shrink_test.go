package shrink

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/internal/chromium/chromiumtest"
	"github.com/tandem-gpu/tandem/internal/wasm/runner"
	"github.com/tandem-gpu/tandem/internal/wasm/toolchain"
)

// build runs a go command that writes a module, and returns the module.
func build(t *testing.T, args ...string) []byte {
	t.Helper()
	chromiumtest.Require(t)
	path := filepath.Join(t.TempDir(), "built.wasm")
	if _, err := toolchain.Go(t.Context(), "", append([]string{args[0], "-buildvcs=false", "-o", path}, args[1:]...)...); err != nil {
		t.Fatal(err)
	}
	module, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// run returns what a module prints in Chromium, where it must succeed.
func run(t *testing.T, module []byte, args ...string) string {
	t.Helper()
	var out strings.Builder
	program := runner.Program{Path: filepath.Join(t.TempDir(), "main.wasm"), Args: args, Env: os.Environ(), Stdout: &out, Stderr: &out}
	if shared := os.Getenv("TANDEM_SHARED"); shared != "" {
		program.Readable = []string{shared}
	}
	if err := os.WriteFile(program.Path, module, 0o600); err != nil {
		t.Fatal(err)
	}
	if status, err := program.Run(t.Context()); status != 0 || err != nil {
		t.Fatalf("status %d, error %v\n%s", status, err, &out)
	}
	return out.String()
}

func TestResultsAndStackTracesAreTheSame(t *testing.T) {
	module := build(t, "build", "./testdata/runtime")
	shrunk := Module(module)
	if bytes.Equal(shrunk, module) {
		t.Fatal("nothing was rewritten; if this Go is new, add it to knownReleases and run these tests")
	}
	want, got := run(t, module), run(t, shrunk)
	if got != want || !strings.Contains(got, "\tmain.recovering:") || !strings.Contains(got, "\nfalse true\n") || !strings.HasSuffix(got, "done\n") {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	// Go's own tables may give the function that is inlined next.
	if got := run(t, shrunk, "named"); got != "returns to main.named\n" {
		t.Errorf("got %q", got)
	}
}

func TestTheConformanceSuitePassesRewritten(t *testing.T) {
	t.Chdir("../../../tests/conformance")
	out := run(t, Module(build(t, "test", "-c", "-vet=off", ".")), "-test.v", "-test.short")
	if passed := strings.Count(out, "--- PASS"); passed < 50 {
		t.Errorf("only %d tests passed:\n%s", passed, out)
	}
}

// The bodies below follow the binary format of the WebAssembly core specification.
const (
	prologue = "\x01\x01\x7f" + "\x23\x00\x21\x01" // one i32 local, set to global 0
	getSP    = "\x20\x01"
	// block, loop, three blocks, and a table that sends 0, 1 and 2 to the end of each
	dispatch = "\x02\x40\x03\x40" + "\x02\x40\x02\x40\x02\x40" + "\x20\x00\x0e\x02\x00\x01\x02\x0b"
	epilogue = "\x0b\x00\x0b\x41\x01\x0b"
	push     = getSP + "\x41\x08\x6b\x22\x01\x24\x00" + getSP
)

func codeOf(body string) []byte { return appendSized([]byte{1}, []byte(body)) }

func TestRewrites(t *testing.T) {
	for name, c := range map[string]struct{ body, want string }{
		"a forward jump is direct, a backward one is not": {
			prologue + dispatch + "\x41\x02\x21\x00\x0c\x02" + "\x0b" + "\x41\x01\x21\x00\x0c\x01" + "\x0b" + epilogue,
			prologue + dispatch + "\x0c\x01" + "\x0b" + "\x41\x01\x21\x00\x0c\x01" + "\x0b" + epilogue,
		},
		"unwinding returns": {
			prologue + dispatch + "\x10\x07\x0d\x03" + "\x0b\x0b" + epilogue,
			prologue + dispatch + "\x10\x07\x04\x40\x41\x01\x0f\x0b" + "\x0b\x0b" + epilogue,
		},
		"a slot's offset moves into its store, but not into a store of its address": {
			prologue + getSP + "\xad\x42\x10\x7c\xa7" + getSP + "\x41\x08\x6a" + "\x36\x02\x04" + "\x41\x00\x0b",
			prologue + getSP + getSP + "\x41\x08\x6a" + "\x36\x02\x14" + "\x41\x00\x0b",
		},
		"not less is at least, but only for integers": {
			prologue + "\x53\x45" + "\x63\x45" + "\x0b",
			prologue + "\x59" + "\x63\x45" + "\x0b",
		},
		"a return address is an offset, and other locals move up": {
			"\x02\x01\x7f\x01\x7c\x23\x00\x21\x01" + push + "\x42\x85\x80\x04\x37\x03\x00" + "\x20\x02\x0b",
			"\x03\x01\x7f\x01\x7e\x01\x7c\x23\x00\x21\x01" + "\x42\x80\x80\x04\x21\x02" + push + "\x20\x02\x42\x05\x7c\x37\x03\x00" + "\x20\x03\x0b",
		},
	} {
		if got := rewriteCode(codeOf(c.body), new(helpers)); !bytes.Equal(got, codeOf(c.want)) {
			t.Errorf("%s:\ngot  % x\nwant % x", name, got, codeOf(c.want))
		}
	}
}

func TestLocals(t *testing.T) {
	const (
		start       = "\x02\x01\x7f\x02\x7e\x23\x00\x21\x01" // locals 2 and 3 are i64
		load, store = getSP + "\x29\x03\x08", "\x37\x03\x10"
		get, set    = "\x20\x02", "\x21\x02"
		tee, drop   = "\x22\x02", "\x1a"
	)
	for name, c := range map[string]struct{ body, want string }{
		"a value read once stays on the stack": {load + set + getSP + get + store, getSP + load + store},
		"one read twice does not":              {load + set + getSP + get + store + get + drop, ""},
		"nor one that would pass a write":      {"\x20\x03" + set + load + "\x22\x03" + get + "\x7c\x20\x03", ""},
		"a copy that is overwritten goes":      {load + tee + drop + load + set + "\x00", load + drop + load + set + "\x00"},
		"one that an if may keep does not":     {load + tee + "\x50\x04\x40" + load + set + "\x0b" + get, ""},
		"nor one that the next turn reads":     {"\x03\x40" + get + drop + load + tee + "\x50\x0d\x00\x0b", ""},
		"nor one read after a jump":            {dispatch + "\x0b" + get + drop + "\x0b" + load + tee + drop + "\x41\x01\x21\x00\x0c\x00" + epilogue[:5], ""},
	} {
		want := codeOf(start + cmp.Or(c.want, c.body) + "\x0b")
		if got := rewriteCode(codeOf(start+c.body+"\x0b"), new(helpers)); !bytes.Equal(got, want) {
			t.Errorf("%s:\ngot  % x\nwant % x", name, got, want)
		}
	}
}

func TestTablesAndHelpers(t *testing.T) {
	const (
		blocks          = "\x02\x40\x02\x40\x02\x40\x20\x00"
		twoBlocks       = "\x02\x40\x02\x40\x20\x00\x0e\x01\x00\x01\x0b"
		withAddress     = "\x02\x01\x7f\x01\x7e\x23\x00\x21\x01" + "\x42\x80\x80\x04\x21\x02"
		address, offset = "\x42\x85\x80\x04", "\x20\x02\x42\x05\x7c"
	)
	for name, c := range map[string]struct{ body, want string }{
		"an end that is only fallen into goes": {
			prologue + blocks + "\x0e\x02\x00\x01\x02\x0b" + getSP + "\x0d\x01\x0b" + "\x0b\x00\x0b",
			prologue + "\x02\x40\x02\x40\x20\x00\x0e\x02\x00\x00\x01\x0b" + getSP + "\x0d\x00" + "\x0b\x00\x0b",
		},
		"one before a call stays": {
			prologue + twoBlocks + "\x0f\x0b" + push + address + "\x0b",
			withAddress + twoBlocks + "\x0f\x0b" + push + offset + "\x0b",
		},
		"a failed check leaves through a helper": {
			prologue + "\x02\x40" + getSP + "\x04\x40" + push + address + "\x37\x03\x00\x41\x00\x10\x07\x23\x00\x21\x01\x0d\x01\x0b" + epilogue[1:],
			withAddress + "\x02\x40" + getSP + "\x04\x40" + "\x41\x05\x20\x02\x10\x09\x0f\x0b" + epilogue[1:],
		},
	} {
		if got := rewriteCode(codeOf(c.body), &helpers{first: 9}); !bytes.Equal(got, codeOf(c.want)) {
			t.Errorf("%s:\ngot  % x\nwant % x", name, got, codeOf(c.want))
		}
	}
}

func TestRenumbering(t *testing.T) {
	const call, start = "\x37\x03\x00\x41\x00\x10\x07", "\x03\x40\x02\x40\x02\x40\x20\x00"
	// The first block holds 0 to 3, and ends in a call. The second fails a nil check at 5 and 6, and jumps to its own start.
	body := func(table, resumed, failed, target string) string {
		return prologue + start + table + "\x0b" + push + "\x42" + resumed + "\x80\x04" + call + "\x0b" +
			push + "\x42" + failed + "\x80\x04" + call + "\x41" + target + "\x21\x00\x0c\x00\x0b\x00\x0b"
	}
	var f function
	if !f.read([]byte(body("\x0e\x04\x00\x00\x00\x00\x01", "\x84", "\x86", "\x04"))) {
		t.Fatal("the body cannot be read")
	}
	// The call is in the second of two inlined calls, which was made at 2.
	s := &symbol{record: make(memory, 4*recordWords), inlined: make(memory, 32), tables: [][]int32{
		{0, 8, 8, 8, 8, 8, 8, 8}, nil, {10, 11, 12, 13, 14, 15, 16, 17}, nil, nil, {-1, 0, -1, 1, -1, -1, -1, -1},
	}}
	s.record.setWord(recordEntry, 1)
	s.record.setWord(recordDeferReturn, 3)
	s.inlined.setWord(inlinedCallWords+inlinedCallParent, 2)
	f.renumber(s)
	if got, want := f.encode(), body("\x0e\x01\x00\x01", "\x82", "\x87", "\x01"); string(got) != want {
		t.Errorf("got  % x\nwant % x", got, want)
	}
	want := [][]int32{
		{0, 8, 8, 8, 8, 8, 8, 8, 8, 8, 8}, nil, {10, 13, 13, 13, 13, 15, 15, 16, 16, 12, 12}, nil, nil, {-1, 0, 0, 0, 0, -1, -1, -1, -1, -1, -1},
	}
	if !reflect.DeepEqual(s.tables, want) || s.inlined.word(inlinedCallParent) != 9 || s.record.word(recordDeferReturn) != 1 {
		t.Errorf("tables %v, inlined calls %v, record %v", s.tables, s.inlined, s.record)
	}
}

func TestLeavesModulesOfUnknownReleasesAlone(t *testing.T) {
	sized := func(text string) string { return string(appendSized(nil, []byte(text))) }
	unnamed := header + "\x01\x01\x00" + "\x02\x01\x00" + "\x03\x02\x01\x00" + "\x0a" + sized(string(codeOf(prologue+"\x53\x45\x0b")))
	by := func(language, release string) string {
		return unnamed + "\x00" + sized(sized("producers")+"\x01"+sized("language")+"\x01"+sized(language)+sized(release))
	}
	for module, known := range map[string]bool{
		by("Go", "go1.26.0"): true, by("Go", "go1.26.12"): true,
		by("Go", "go1.25.4"): false, by("Go", "go1.99.0"): false, by("Go", "go1.260"): false, by("Go", "go2.26"): false,
		by("Go", "devel go1.26-0123abc"): false, by("Go", "go1.26-devel_0123abc"): false, by("Go", "go1.26.0-X:simd"): false,
		by("Go", ""): false, by("Rust", "go1.26.0"): false, unnamed: false,
	} {
		if changed := string(Module([]byte(module))) != module; changed != known {
			t.Errorf("%q: rewritten is %t", module[len(unnamed):], changed)
		}
	}
}

func TestLeavesUnusualFunctionsAlone(t *testing.T) {
	const simplifiable, jump = "\xad\xa7", "\x41\x02\x21\x00\x0c\x02"
	unusual := []string{
		"\x00" + getSP + simplifiable + "\x0b",                     // another calling convention
		prologue + simplifiable + "\xfd\x0f\x0b",                   // SIMD
		prologue + simplifiable + "\x0c\x01\x0b",                   // a branch out of the function
		prologue + dispatch + jump + "\x0b\x20\x00\x0b" + epilogue, // PC is read
		prologue + dispatch + jump + "\x0b\x0c\x01\x0b" + epilogue, // and read again by the table
	}
	whole := prologue + dispatch + jump + "\x0b\x0b" + epilogue
	for end := range whole {
		unusual = append(unusual, whole[:end])
	}
	for _, body := range unusual {
		if got := rewriteCode(codeOf(body), new(helpers)); !bytes.Equal(got, codeOf(body)) {
			t.Errorf("% x became % x", codeOf(body), got)
		}
	}
}

func FuzzRewrittenBodiesCanBeRead(f *testing.F) {
	f.Add(prologue + dispatch + "\x41\x02\x21\x00\x0c\x02" + push + "\x42\x05\x37\x03\x00\x0d\x03\x0b\x0b" + epilogue)
	f.Fuzz(func(t *testing.T, body string) {
		r := reader{data: rewriteCode(codeOf(body), new(helpers))[1:]}
		if rewritten := r.sized(); string(rewritten) != body && !new(function).read(rewritten) {
			t.Errorf("% x became % x", body, rewritten)
		}
	})
}
