package datafile_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/tandem-gpu/tandem/datafile"
)

func ExampleLoad() {
	type Body struct {
		Pos  [3]float32
		Mass float32
	}
	// The file has a title, semicolons and decimal commas.
	bodies, err := datafile.Load[Body]("testdata/planets.csv", nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(bodies)
	// Output: [{[0.39 0 0] 0.055} {[0 0.72 0] 0.815}]
}

func ExampleSave() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)

	// The extension chooses the format, and the shape makes two rows of three.
	path := filepath.Join(dir, "grid.npy")
	if err := datafile.Save(path, []float32{1, 2, 3, 4, 5, 6}, 2, 3); err != nil {
		panic(err)
	}
	fmt.Println(datafile.Load[[3]float32](path, nil))
	// Output: [[1 2 3] [4 5 6]] <nil>
}
