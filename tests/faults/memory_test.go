package faults

import (
	"fmt"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/tests/internal/backends"
	"github.com/tandem-gpu/tandem/tests/internal/expect"
)

func TestKernelsWithMuchSharedMemoryShareOneBuffer(t *testing.T) {
	for _, selector := range backends.Selectors() {
		t.Run(selector, func(t *testing.T) {
			f := wrap(t, selector)
			dev := backends.Open(t, "faulty")
			data := expect.Must(compute.Upload(dev, []uint32{0, 1, 2, 3}))
			before, want := f.count("buffer"), []uint32{0, 1, 2, 3}
			var kernels []*compute.Kernel
			for i := range uint32(4) {
				kernels = append(kernels, expect.Must(dev.Compile(t.Context(), fmt.Sprintf(`layout(local_size_x = 4) in; buffer Data { uint data[]; }; shared uint s[32768];
					void main() { uint l = gl_LocalInvocationIndex; s[l] += 2u * data[l] + %du; barrier(); data[l] = s[3u - l]; }`, i))))
				want = []uint32{2*want[3] + i, 2*want[2] + i, 2*want[1] + i, 2*want[0] + i}
			}
			if made := f.count("buffer") - before; made > 1 {
				t.Errorf("the kernels have %d buffers", made)
			}
			for _, k := range kernels {
				expect.OK(t, k.RunGroups(1, 1, 1, compute.Args{"data": data}))
				expect.OK(t, k.Close())
			}
			dev.Trim()
			expect.Holds(t, data, want)
			eventually(t, func() string {
				if left := f.count("buffer") - before; left != 0 {
					return fmt.Sprint(left, " buffers are left")
				}
				return ""
			})
		})
	}
}
