package main

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
)

const doubling = "s.comp --n 2 --zero y=2 --set a=2 "

func TestRunInAPipeline(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader, "data", "[1, 2]")
	pipe := func(stdin, line string) result {
		var stdout, stderr strings.Builder
		status := execute(t.Context(), strings.Fields("run --device cpu "+doubling+line), strings.NewReader(stdin), &stdout, &stderr)
		return result{stdout.String(), stderr.String(), status}
	}
	array := pipe("x\n1\n2\n", "--in x=- --out y=npy:-").succeeds(t)
	if got := pipe(array, "--in x=npy:- --out y=bin:-").succeeds(t); got != raw([]float32{4, 8}) {
		t.Errorf("got %q", got)
	}
	pipe("1\nlots", "--in x=-").fails(t, 1, "<stdin>: row 2, column 1")
	pipe("1", "--in x=- --in a=-").fails(t, 2, "only once")
	wantOutput(t, doubling+"--in x=json:data --out y=jsonl:-", "2\n4\n")
	run(t, doubling+"--in x=data").fails(t, 2, "csv:data")
	run(t, doubling+"--in x=1,2").fails(t, 2, "--set x=1,2")
	run(t, doubling+"--zero x=2 --out y=npy:- --out x=-").fails(t, 2, "standard output too")
	run(t, doubling+"--zero x=2 --out y=y.png").fails(t, 2, "y is no image")
	run(t, "s.comp -n 2 --zero x=2 --zero y=2").fails(t, 1, "--set NAME=VALUE")
}

func TestRunSettlesEachTableByItself(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader, "x.csv", "1.500;2.000", "y.csv", "1.500;2.000", "x.bin", "12345678")
	wantOutput(t, "s.comp --n 2 --set a=1 --in x=x.csv --in y=y.csv --decimal x=comma --decimal point --out y=-", "1501.5\n2002\n")
	run(t, doubling+"--in x=x.bin --skip-rows x=1").fails(t, 2, "no rows and columns")
}

func TestRunNumbersFilesButNotFolders(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader)
	if err := os.Mkdir("50%done", 0o700); err != nil {
		t.Fatal(err)
	}
	wantOutput(t, doubling+"--set x=1,2 --steps 3 --every 2 --out y=50%done/9%%d-%02d.txt", "")
	run(t, doubling+"--set x=1,2 --every 2 --out x=- --out y=y-%5d.txt").fails(t, 2, "%05d")
	if got := contents(t, "50%done/9%d-02.txt") + contents(t, "50%done/9%d-03.txt"); got != "4\n8\n6\n12\n" {
		t.Errorf("got %q", got)
	}
}

func TestRunFindsBadOutputsBeforeItRuns(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader)
	if err := errors.Join(os.Mkdir("folder.npy", 0o700), os.Symlink("y.npy", "link.npy")); err != nil {
		t.Fatal(err)
	}
	const endless = doubling + "--zero x=2 --steps 2000000000 "
	run(t, endless+"--out y=folder.npy").fails(t, 1, "is a folder")
	run(t, endless+"--out y="+strings.Repeat("y", 300)+".npy").fails(t, 1, "too long")
	run(t, endless+"--out y=y.npy --out x=link.npy").fails(t, 2, "writes that file too")
}

func TestRunKeepsOtherOutputsWhenADiskIsFull(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("no /dev/full")
	}
	inFolder(t, "s.comp", saxpyShader)
	run(t, doubling+"--set x=1,2 --out x=csv:/dev/full --out y=y.txt").fails(t, 1, "/dev/full: no space")
	if got := contents(t, "y.txt"); got != "2\n4\n" {
		t.Errorf("got %q", got)
	}
}

func TestAFrameThatFailsLosesNoOtherOutput(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader)
	if err := os.Mkdir("f-2.txt", 0o700); err != nil {
		t.Fatal(err)
	}
	run(t, doubling+"--set x=1,2 --steps 4 --every 1 --out y=f-%d.txt --out y=g-%d.txt --out y=y.txt").fails(t, 1, "f-2.txt: is a folder", "goes on")
	if got := contents(t, "g-2.txt") + contents(t, "g-3.txt") + contents(t, "y.txt"); got != "4\n8\n6\n12\n8\n16\n" {
		t.Errorf("got %q", got)
	}
}

func TestFilesAreWrittenBeforeAPipeCanStall(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader)
	ctx, cancel := context.WithCancel(t.Context())
	args := strings.Fields("run --device cpu " + doubling + "--set x=1,2 --out y=- --out y=y.txt")
	execute(ctx, args, nil, stalledPipe{cancel, t.Context().Done()}, io.Discard)
	if got := contents(t, "y.txt"); got != "2\n4\n" {
		t.Errorf("got %q", got)
	}
}

func TestRunTakesALargeArrayFromAPipe(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader)
	want := strings.Repeat("0123456789ab", 1<<19)
	for _, folder := range []string{".", "absent"} {
		t.Setenv("TMPDIR", folder)
		var got strings.Builder
		args := strings.Fields("run --device cpu " + doubling + "--in x=bin:- --out x=bin:-")
		status := execute(t.Context(), args, strings.NewReader(want), &got, io.Discard)
		if entries, _ := os.ReadDir("."); status != 0 || got.String() != want || len(entries) != 1 {
			t.Errorf("status %d, %d bytes, files %v", status, got.Len(), entries)
		}
	}
}

func TestAGridGivesAnImageItsSize(t *testing.T) {
	inFolder(t, "grid.txt", "1 2 3\n4 5 6", "deep.json", "[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]", "s.comp",
		shader("layout(binding = 0, r32f) uniform image2D heights; layout(binding = 1) buffer B { float corner; };", "corner = imageLoad(heights, ivec2(0, 1)).r;"))
	wantOutput(t, "s.comp --n 1 --in heights=grid.txt --out corner=-", "4\n")
	run(t, "s.comp --n 1 --in heights=grid.txt --image heights=2x3").fails(t, 1, "the file is 3x2")
	run(t, "s.comp --n 1 --in heights=deep.json").fails(t, 1, "number of channels")
}

// A stalledPipe ends a context when it is used, and then blocks.
type stalledPipe struct {
	cancel context.CancelFunc
	until  <-chan struct{}
}

func (r stalledPipe) Read([]byte) (int, error) {
	r.cancel()
	<-r.until
	return 0, io.EOF
}

func (r stalledPipe) Write(p []byte) (int, error) { return r.Read(p) }

func TestCtrlCEndsAWaitForAPipe(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader)
	for _, line := range []string{"--in x=-", "--in x=npy:-", "--zero x=2 --out y=-"} {
		ctx, cancel := context.WithCancel(t.Context())
		pipe := stalledPipe{cancel, t.Context().Done()}
		if status := execute(ctx, strings.Fields("run --device cpu "+doubling+line), pipe, pipe, io.Discard); status != statusInterrupted {
			t.Errorf("%s: status %d", line, status)
		}
	}
}
