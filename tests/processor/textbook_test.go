package processor

import (
	"strings"

	"github.com/tandem-gpu/tandem/internal/textbook"
)

// work is a kernel, and plain Go that does the same. Both read a and u, and write c.
type work struct {
	name         string
	size, groups [2]int
	n            int // the length of each buffer
	text         string
	plain        func(a []float32, u []uint32, c []float32)
}

func (w *work) source() string {
	output := "float c[]"
	for name, declaration := range map[string]string{"bins[": "uint bins[]", "quads[": "vec4 quads[]"} {
		if strings.Contains(w.text, name) {
			output = declaration
		}
	}
	return strings.Replace(textbook.Head(w.size), "float c[]", output, 1) + w.text
}

func fromTextbook(name string, size int) work {
	k := textbook.Named(name).Sized(size)
	return work{name, k.Group, k.Groups, max(k.Floats, k.Words), k.Text, k.Plain}
}

func smallTextbook() (list []work) {
	for _, e := range textbook.Entries {
		list = append(list, fromTextbook(e.Name, e.Small))
	}
	return list
}
