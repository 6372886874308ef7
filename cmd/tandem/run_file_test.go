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

func TestRunUpdatesALargeFileInPlace(t *testing.T) {
	defer func(old int) { parkAbove = old }(parkAbove)
	parkAbove = 4
	values := make([]float32, chunkSize/4+3)
	for i := range values {
		values[i] = float32(i)
	}
	inFolder(t, "s.comp", saxpyShader, "y.bin", raw(values), "x.csv", "x\n1\n2\n")
	wantOutput(t, "s.comp --n 2 --set a=2 --in x=x.csv --in y=y.bin --out y=y.bin --out y=y.npy", "")
	t.Setenv("TMPDIR", "absent")
	wantOutput(t, "s.comp --n 2 --set a=2 --in x=x.csv --in y=y.npy --out y=y.npy", "")
	values[0], values[1] = 2, 5
	once := raw(values)
	values[0], values[1] = 4, 9
	if contents(t, "y.bin") != once || !strings.HasSuffix(contents(t, "y.npy"), raw(values)) {
		t.Error("the values changed on their way")
	}
}

// A stalledReader ends a context when it is read, and then blocks.
type stalledReader struct {
	cancel context.CancelFunc
	until  <-chan struct{}
}

func (r stalledReader) Read([]byte) (int, error) {
	r.cancel()
	<-r.until
	return 0, io.EOF
}

func TestCtrlCEndsAWaitForInput(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	args := strings.Fields("run --device cpu " + doubling + "--in x=-")
	if status := execute(ctx, args, stalledReader{cancel, t.Context().Done()}, io.Discard, io.Discard); status != statusInterrupted {
		t.Errorf("status %d", status)
	}
}
