package runner

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tandem-gpu/tandem/datafile"
)

func TestUpdatesALargeFileInPlace(t *testing.T) {
	defer func(old int) { parkAbove = old }(parkAbove)
	parkAbove = 4
	want := make([]float32, chunkSize/4+3)
	for i := range want {
		want[i] = float32(i)
	}
	job := saxpy(t, 2, "2")
	if err := errors.Join(datafile.Save("y.bin", want), os.WriteFile("x.csv", []byte("x\n1\n2\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	file := func(path string) File { return File{Path: path, Format: datafile.Format(filepath.Ext(path)[1:])} }
	update := func(path string, outputs ...string) {
		job.Inputs, job.Outputs = []Given[Input]{{Ref{Name: "x"}, Input{File: file("x.csv")}}, {Ref{Name: "y"}, Input{File: file(path)}}}, nil
		for _, output := range append(outputs, path) {
			job.Outputs = append(job.Outputs, Given[File]{Ref{Name: "y"}, file(output)})
		}
		if err := open(t, job).Run(t.Context()); err != nil {
			t.Fatal(err)
		}
		want[0], want[1] = want[0]+2, want[1]+4
		if got, err := datafile.Load[float32](path, nil); !slices.Equal(got, want) {
			t.Errorf("the values of %s changed on their way: %v", path, err)
		}
	}
	update("y.bin", "y.npy")
	t.Setenv("TMPDIR", "absent")
	update("y.npy")
}
