package capture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/compute/internal/kernelfile"
	"github.com/tandem-gpu/tandem/compute/internal/records"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Magic starts every file. The format is described in docs/formats.md.
const Magic = "\x89TANCAP\r\n\x1a\n\x00"

// MaxSize is the most bytes in a file.
const MaxSize = 1 << 30

// maxArguments is far more than any device binds.
const maxArguments = 1 << 12

var format = records.Format{
	Name: "capture", Magic: Magic, Version: 1, MaxSize: MaxSize,
	Stranger: "download one from the dashboard's Capture view", Damage: "copy it again as a binary file, or download it again",
}

// The values of the records that hold numbers.
type (
	deviceRecord struct{ SubgroupSize [2]uint32 }
	viewRecord   struct {
		Buffer uint32
		Offset int64
	}
	imageRecord struct {
		Size   [3]uint32
		Levels uint32
	}
)

func pack(value any) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, value) // each has a fixed size
	return data
}

// Save writes the capture as one file, which Load and tandem run read. If that would
// have more than MaxSize bytes, it writes nothing.
func (c *Capture) Save(w io.Writer) error {
	list := []records.Record{
		{Tag: "KERN", Value: c.Kernel},
		{Tag: "GRID", Value: pack(c.Count)},
		{Tag: "DEVC", Key: c.Device, Value: pack(deviceRecord{[2]uint32{uint32(c.SubgroupSize[0]), uint32(c.SubgroupSize[1])}})},
	}
	for _, name := range c.Features.Names() {
		list = append(list, records.Record{Tag: "FEAT", Key: name})
	}
	for _, a := range c.Arguments {
		add := func(tag string, value []byte, present bool) {
			if present {
				list = append(list, records.Record{Tag: tag, Key: a.Name, Value: value})
			}
		}
		image := imageRecord{[3]uint32{uint32(a.Size[0]), uint32(a.Size[1]), uint32(a.Size[2])}, uint32(a.Levels)}
		add("DATA", a.Before, true)
		add("VIEW", pack(viewRecord{uint32(a.Buffer), a.Offset}), a.Buffer != 0)
		add("IMAG", append(pack(image), a.Format...), a.Format != tree.NoFormat)
		add("SAMP", pack(a.Sampler), a.Sampler != driver.Sampler{})
		add("DONE", a.After, a.After != nil)
	}
	if size := format.Size(list); size > MaxSize {
		return fmt.Errorf("%w, and this one would have %d; capture a smaller launch", format.TooLarge(), size>>20)
	}
	return format.Write(w, list)
}

// IsCapture reports whether data starts as a capture's file does. Seven bytes are enough
// to tell, so a file whose line ends were changed still counts, and Load says what befell it.
func IsCapture(data []byte) bool { return bytes.HasPrefix(data, []byte(Magic[:7])) }

// Load reads what Save wrote. The file holds no native code, and any driver's binary in it is dropped.
func Load(r io.Reader) (*Capture, error) {
	var data bytes.Buffer
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > MaxSize {
			return nil, format.TooLarge()
		} else if err == nil {
			data.Grow(int(info.Size()) + bytes.MinRead)
		}
	}
	if _, err := data.ReadFrom(io.LimitReader(r, MaxSize+1)); err != nil {
		return nil, fmt.Errorf("reading a capture: %w", err)
	}
	if head := string(data.Bytes()[:min(data.Len(), 16)]); strings.Contains(head, Magic[1:7]) && !strings.HasPrefix(head, Magic) {
		return nil, format.Damaged() // by a transfer as text
	}
	d := decoder{named: map[string]int{}}
	if err := format.Read(data.Bytes(), d.take); err != nil {
		return nil, err
	}
	if d.broken || d.Kernel == nil || !d.hasGrid {
		return nil, format.Damaged()
	}
	kernel, err := kernelfile.Decode(d.Kernel)
	if err != nil {
		return nil, fmt.Errorf("the capture's kernel: %w", err)
	}
	kernel.Binaries = nil
	d.Kernel = kernel.Encode()
	return &d.Capture, nil
}

type decoder struct {
	Capture
	named           map[string]int // indices in Arguments
	hasGrid, broken bool
}

// unpack reads a fixed value from the start of data, and returns the rest.
func (d *decoder) unpack(data []byte, value any) []byte {
	n, err := binary.Decode(data, binary.LittleEndian, value)
	d.broken = d.broken || err != nil
	return data[n:]
}

func (d *decoder) take(r records.Record) (known bool) {
	switch r.Tag {
	case "KERN":
		d.Kernel = r.Value
	case "GRID":
		d.unpack(r.Value, &d.Count)
		d.hasGrid = true
	case "DEVC":
		var device deviceRecord
		d.unpack(r.Value, &device)
		d.Device, d.SubgroupSize = r.Key, [2]int{whole(device.SubgroupSize[0]), whole(device.SubgroupSize[1])}
	case "FEAT": // one that is not known defines no macro here
		if i := slices.Index((^tree.Features(0)).Names(), r.Key); i >= 0 {
			d.Features |= 1 << i
		}
	case "DATA":
		if _, twice := d.named[r.Key]; twice || len(d.Arguments) == maxArguments {
			d.broken = true
			break
		}
		d.named[r.Key], d.Arguments = len(d.Arguments), append(d.Arguments, Argument{Name: r.Key, Before: r.Value})
	case "VIEW", "IMAG", "SAMP", "DONE":
		if i, ok := d.named[r.Key]; ok {
			d.describe(&d.Arguments[i], r)
		} else {
			d.broken = true
		}
	default:
		return false
	}
	return true
}

func (d *decoder) describe(a *Argument, r records.Record) {
	switch r.Tag {
	case "VIEW":
		var view viewRecord
		d.unpack(r.Value, &view)
		a.Buffer, a.Offset = whole(view.Buffer), view.Offset
	case "IMAG":
		var image imageRecord
		a.Format = tree.Format(d.unpack(r.Value, &image))
		a.Size, a.Levels = [3]int{whole(image.Size[0]), whole(image.Size[1]), whole(image.Size[2])}, whole(image.Levels)
	case "SAMP":
		d.unpack(r.Value, &a.Sampler)
	default:
		a.After = r.Value
	}
}

// whole returns n as an int, which may have 32 bits.
func whole(n uint32) int { return int(min(n, math.MaxInt32)) }
