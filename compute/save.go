package compute

import (
	"context"
	"io"

	"github.com/tandem-gpu/tandem/compute/internal/fault"
	"github.com/tandem-gpu/tandem/compute/internal/kernelfile"
	"github.com/tandem-gpu/tandem/compute/internal/sources"
	"github.com/tandem-gpu/tandem/shaders"
)

// Save writes the kernel as one file, which Load reads on any backend. It holds the
// source, its includes and options, and the driver's binary if there is one.
func (k *Kernel) Save(w io.Writer) error {
	if k == nil || k.state == nil || isNil(w) {
		return errorf(ErrInvalid, "Save needs a kernel and a writer")
	}
	p, c := k.state.program, k.state.config
	file := kernelfile.File{
		Name: c.name, Source: p.key.source, Entry: c.entry, KeepShape: c.keepShape, NoGuards: c.noGuards, Dirs: c.dirs,
		Defines: c.defines, Constants: c.constants, Includes: map[string]string{}, Binaries: p.binaries.All(),
	}
	record := &sources.Recorder{Files: c.files}
	if c.files != nil { // a device with other features may take other branches, to other includes
		for _, features := range []Features{0, ^Features(0)} {
			options := c.parseOptions(features)
			options.FS = record
			_, _ = shaders.Parse(c.name, file.Source, options) // its errors are for such a device to report
		}
	}
	for _, texts := range []sources.Texts{record.Texts(), p.record.Includes} { // what was compiled has the last word
		for name, text := range texts {
			if delete(file.Includes, name); text != nil {
				file.Includes[name] = *text
			}
		}
	}
	if _, err := w.Write(file.Encode()); err != nil {
		return errorf(ErrLoad, "saving %s: %w", p.Name, err)
	}
	return nil
}

// Load makes a kernel of what Save wrote. It uses the saved binary if that is this
// driver's, and else compiles the saved source. The binary is code that the driver
// runs unchecked, so load only files that you would trust as programs.
func (d *Device) Load(ctx context.Context, r io.Reader) (*Kernel, error) {
	if isNil(r) {
		return nil, errorf(ErrInvalid, "Load needs a reader")
	}
	data, err := io.ReadAll(io.LimitReader(r, kernelfile.MaxSize+1))
	if err != nil {
		return nil, errorf(ErrLoad, "reading a saved kernel: %w", err)
	}
	file, err := kernelfile.Decode(data)
	if err != nil {
		return nil, fault.Wrap(ErrLoad, err)
	}
	return d.compile(ctx, file.Source, &compileConfig{
		name: file.Name, entry: file.Entry, keepShape: file.KeepShape, noGuards: file.NoGuards, dirs: file.Dirs,
		defines: file.Defines, constants: file.Constants, files: sources.TextsOf(file.Includes), binaries: file.Binaries,
	})
}

// IsSaved reports whether data starts as a saved kernel does, and so is for Load
// and not for Compile.
func IsSaved(data []byte) bool {
	return string(data[:min(len(data), len(kernelfile.Magic))]) == kernelfile.Magic
}
