package observe

import (
	"slices"

	"github.com/tandem-gpu/tandem/compute/capture"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/alloc"
	"github.com/tandem-gpu/tandem/compute/internal/kernelfile"
	"github.com/tandem-gpu/tandem/compute/internal/params"
	"github.com/tandem-gpu/tandem/shaders/resource"
)

// Describe returns the capture of a launch with these arguments, without its counts
// and the contents of its buffers and images. The ith argument is in slots[from[i]].
func (k *Kernel) Describe(info *driver.Info, slots []params.Slot) (c *capture.Capture, from []int) {
	o := &k.Options
	file := kernelfile.File{
		Name: k.Program.Name, Source: k.Source, Entry: o.Entry, KeepShape: k.KeepShape, NoGuards: o.NoGuards,
		Dirs: o.IncludeDirs, Defines: o.Defines, Constants: o.Constants, Includes: map[string]string{},
	}
	for name, text := range k.Includes {
		if text != nil {
			file.Includes[name] = *text
		}
	}
	c = &capture.Capture{Kernel: file.Encode(), Device: info.Name + " (" + info.Backend + ")", Features: info.Features, SubgroupSize: info.SubgroupSize}
	var buffers []*alloc.Memory
	for i := range slots {
		r, s := &k.Program.Resources[i], &slots[i]
		if !r.Used {
			continue
		}
		a := capture.Argument{Name: capture.Name(r), Sampler: s.Sampler}
		switch {
		case s.Buffer.Memory != nil:
			if !slices.Contains(buffers, s.Buffer.Memory) {
				buffers = append(buffers, s.Buffer.Memory)
			}
			a.Buffer, a.Offset = slices.Index(buffers, s.Buffer.Memory)+1, s.Buffer.Offset
		case s.Image.Memory != nil:
			if a.Format, a.Size, a.Levels = s.Image.Memory.Desc.Format, s.Image.Size, 1; r.Kind != resource.Image {
				a.Levels = s.Image.Memory.Desc.Levels
			}
		default:
			a.Before = slices.Clone(s.Data)
		}
		c.Arguments, from = append(c.Arguments, a), append(from, i)
	}
	return c, from
}
