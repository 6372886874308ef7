package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestServeAndBuild(t *testing.T) {
	inFolder(t, "go.mod", "module example.com/app\n\ngo 1.24\n", "main.go", "//go:build fast\n\npackage main\n\nfunc main() {}\n")
	flags := []string{".", "--tags", "fast", "--env", "A=b=c", "--", "-v"}
	tandem(t, append([]string{"build", "-o", "site"}, flags...)...).succeeds(t)
	wantPhrases(t, contents(t, "site/program.json"), `"-v"`, `"A": "b=c"`)
	tandem(t, "build", ".").fails(t, 2, "-o DIR")
	tandem(t, "serve", ".", "extra").fails(t, 2, "after --")

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	output, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- execute(ctx, append([]string{"serve", "--port", "0"}, flags...), nil, stdout, stdout)
		stdout.CloseWithError(io.EOF)
	}()
	lines := bufio.NewReader(output)
	serving, _ := lines.ReadString('\n')
	if built, _ := lines.ReadString('\n'); !strings.HasSuffix(built, " built\n") {
		t.Fatalf("printed %q, then %q", serving, built)
	}
	reply, err := http.Head(strings.Replace(strings.Fields(serving)[1], "/?", "/main.wasm?", 1))
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if kind := reply.Header.Get("Content-Type"); kind != "application/wasm" {
		t.Errorf("main.wasm is served as %q", kind)
	}
	if stop(); <-status != 0 {
		t.Error("stopping the server counted as a failure")
	}
}

func TestServeSaysNothingOfServingWhatItCannot(t *testing.T) {
	inFolder(t, "go.mod", "module example.com/app\n\ngo 1.24\n", "words/words.go", "package words\n")
	for pkg, want := range map[string]string{".": "no Go files", "./words": "only a main package", "./absent": "absent"} {
		result := tandem(t, "serve", pkg, "--port", "0")
		if result.fails(t, 1, want); result.stdout != "" {
			t.Errorf("serve %s printed %q", pkg, result.stdout)
		}
	}
}
