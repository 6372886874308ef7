package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// beCommand, set in its environment, makes the test binary act as the command.
const beCommand = "TANDEM_TEST_BE_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(beCommand) != "" {
		main()
	}
	m.Run()
}

func selfPath(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// A result is what one command line printed, and its exit status.
type result struct {
	stdout, stderr string
	status         int
}

// tandem runs a command line in this process.
func tandem(t *testing.T, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	status := execute(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
	return result{stdout.String(), stderr.String(), status}
}

// succeeds fails the test unless the command ended well and quietly, and returns its output.
func (r result) succeeds(t *testing.T) string {
	t.Helper()
	if r.status != 0 || r.stderr != "" {
		t.Fatalf("status %d, standard error:\n%s", r.status, r.stderr)
	}
	return r.stdout
}

// fails checks the exit status, and that standard error holds each phrase.
func (r result) fails(t *testing.T, status int, phrases ...string) {
	t.Helper()
	if r.status != status {
		t.Errorf("status %d, want %d; standard error:\n%s", r.status, status, r.stderr)
	}
	wantPhrases(t, r.stderr, phrases...)
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	names := []string{"completion", "help"}
	for _, cmd := range newRoot().Commands() {
		if cmd.Short == "" || cmd.RunE == nil {
			t.Errorf("%s lacks a Short text or a RunE", cmd.Name())
		}
		names = append(names, cmd.Name())
	}
	for _, name := range names {
		_, examples, _ := strings.Cut(tandem(t, name, "--help").succeeds(t), "Examples:")
		wantPhrases(t, examples, "tandem "+name)
	}
}

func TestExamplesThatNeedNoFileRun(t *testing.T) {
	piped := regexp.MustCompile(`echo '(.*)' \| \\\n +tandem (.*)`)
	for name, want := range map[string]string{"run": "2\n4\n6\n", "translate": "@compute"} {
		example := piped.FindStringSubmatch(tandem(t, name, "--help").stdout)
		if example == nil {
			t.Fatalf("%s has no such example", name)
		}
		var stdout, stderr strings.Builder
		status := execute(t.Context(), strings.Fields(example[2]), strings.NewReader(example[1]), &stdout, &stderr)
		wantPhrases(t, result{stdout.String(), stderr.String(), status}.succeeds(t), want)
	}
}

func TestCtrlCEndsAWaitForAShader(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if status := execute(ctx, []string{"translate", "-"}, stalledPipe{cancel, t.Context().Done()}, io.Discard, io.Discard); status != statusInterrupted {
		t.Errorf("status %d", status)
	}
}

func TestExitStatus(t *testing.T) {
	tandem(t, "verzion").fails(t, 2, "unknown command", "version")
	tandem(t, "version", "--loud").fails(t, 2, "--loud", "tandem version --help")
	tandem(t, "completion", "csh").fails(t, 2, "bash")
	tandem(t, "help", "verzion").fails(t, 2, "unknown command", "version")
	tandem(t, "doctor", "gpu").fails(t, 2, "doctor takes no arguments")
	tandem(t, "compile").fails(t, 2, "compile needs one shader")
	tandem(t, "dash", "--addr", "7070").fails(t, 2, "HOST:PORT")
	tandem(t, "serve", "testdata/host.js").fails(t, 2, "is not Go", "tandem play")
	tandem(t, "wasm-exec", "--timeout=-1s", "absent.wasm").fails(t, 2, "--timeout")
	tandem(t, "wasm-exec").fails(t, 2, "tandem wasm-exec --help")
	tandem(t, "wasm-exec", "absent.wasm").fails(t, 1, "absent.wasm")
	tandem(t, "wasm-exec", "main.go").fails(t, 1, "GOOS=js GOARCH=wasm")
}

func TestVersionFlagAgreesWithTheCommand(t *testing.T) {
	if flag, command := tandem(t, "--version").succeeds(t), tandem(t, "version").succeeds(t); flag != command {
		t.Errorf("--version prints %q, and version %q", flag, command)
	}
}

// Every command line in a help text, the README or the manual must be a right call.
func TestCommandLinesThatAreShownParse(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	shown := newRoot().Example + "\n"
	for _, cmd := range newRoot().Commands() {
		shown += cmd.Example + "\n"
	}
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		shown += strings.Join(regexp.MustCompile("(?s)```(sh|console)\n.*?```").FindAllString(string(text), -1), "\n")
	}
	lines := regexp.MustCompile(`(?m)(?:^ *|\| |\$ )tandem ([^#>|\n]*)`).FindAllStringSubmatch(strings.ReplaceAll(shown, "\\\n", ""), -1)
	if len(lines) < 40 {
		t.Fatalf("found only %d command lines", len(lines))
	}
	for _, line := range lines {
		words := regexp.MustCompile(`(?:'[^']*'|\S)+`).FindAllString(line[1], -1)
		for i, word := range words {
			words[i] = strings.ReplaceAll(word, "'", "")
		}
		cmd, rest, err := newRoot().Find(words)
		if err == nil {
			err = errors.Join(cmd.ParseFlags(rest), cmd.ValidateArgs(cmd.Flags().Args()))
		}
		if err != nil {
			t.Errorf("tandem %s: %v", line[1], err)
		}
	}
}
