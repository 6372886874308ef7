package compute

import (
	"context"
	"encoding/binary"
	"math"
	"reflect"
	"runtime"

	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// Drivers copy texels only between an image and a buffer whose rows are padded.
// Every transfer goes through such a buffer.

func (im *Image) format() tree.FormatInfo {
	info, _ := im.memory.desc.Format.Info()
	return info
}

// rows returns the bytes in a row of the view, that with padding, and how many rows there are.
func (im *Image) rows() (bytes, pitch, count int64) {
	bytes = int64(im.size[0] * im.format().Size())
	return bytes, roundUp(bytes, driver.BindAlign), int64(im.size[1]) * int64(im.size[2])
}

func (im *Image) point() driver.ImagePoint {
	return driver.ImagePoint{Image: im.memory.image, Level: im.level, Origin: im.origin}
}

func (im *Image) readUse() use { return use{im.memory, reads | atLevel(im.level)} }

func (im *Image) writeUse() use {
	a := writes | atLevel(im.level)
	if im.size == im.memory.desc.LevelSize(im.level) {
		a |= replaces
	}
	return use{im.memory, a}
}

// newPadded allocates a buffer for the view's padded rows.
func (im *Image) newPadded(ctx context.Context) (*memory, error) {
	d := im.memory.device
	_, pitch, count := im.rows()
	padded := &memory{size: pitch * count, internal: true}
	if most := d.info.Limits.BufferBytes; padded.size > most {
		return nil, d.refused(errorf(ErrLimit, "the rows of %v travel padded to %d bytes each, which makes %s, past the %s that %s allows; move it in parts, with Region",
			im.memory, pitch, byteCount(padded.size), byteCount(most), d.info.Name))
	}
	return padded, d.newBufferWithin(ctx, padded)
}

// store has fill put the view's rows in a padded buffer, and copies that to the image.
func (im *Image) store(fill func(padded span) error) error {
	defer runtime.KeepAlive(im)
	d := im.memory.device
	_, pitch, _ := im.rows()
	padded, err := im.newPadded(d.life)
	if err != nil {
		return err
	}
	defer padded.close()
	if err := fill(padded.span()); err != nil {
		return err
	}
	return d.queue(&driver.Command{Op: driver.OpBufferToImage, Src: padded.buffer, Texels: &driver.Texels{Dst: im.point(), Size: im.size, RowPitch: int(pitch)}},
		"writing an image", use{padded, reads}, im.writeUse())
}

// load copies the view's rows to a padded buffer, and has take use that.
func (im *Image) load(ctx context.Context, take func(padded span) error) error {
	defer runtime.KeepAlive(im)
	d := im.memory.device
	_, pitch, _ := im.rows()
	padded, err := im.newPadded(ctx)
	if err != nil {
		return err
	}
	defer padded.close()
	err = d.queueWithin(ctx, &driver.Command{Op: driver.OpImageToBuffer, Dst: padded.buffer, Texels: &driver.Texels{Src: im.point(), Size: im.size, RowPitch: int(pitch)}},
		"reading an image", im.readUse(), use{padded, writes})
	if err != nil {
		return err
	}
	return take(padded.span())
}

// write queues the view's texels, given row after row with no padding.
func (im *Image) write(data []byte) error {
	bytes, pitch, count := im.rows()
	return im.store(func(padded span) error {
		if bytes == pitch {
			return padded.write(data)
		}
		spread := make([]byte, padded.size)
		for row := range count {
			copy(spread[row*pitch:], data[row*bytes:][:bytes])
		}
		return padded.write(spread)
	})
}

// read returns the view's texels, row after row with no padding.
func (im *Image) read(ctx context.Context) ([]byte, error) {
	bytes, pitch, count := im.rows()
	ctx = orBackground(ctx)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var data []byte
	err := im.load(ctx, func(padded span) error {
		data = make([]byte, padded.size)
		return padded.read(ctx, data)
	})
	if err != nil {
		return nil, im.Device().giveUp(ctx, err)
	}
	for row := int64(1); row < count && bytes != pitch; row++ {
		copy(data[row*bytes:], data[row*pitch:][:bytes])
	}
	return data[:bytes*count], nil
}

// texelsAs checks that T can hold the image's texels. It reports whether they are
// converted, which they are when float32 stands for channels of another width.
func texelsAs[T any](im *Image, a access) (converted bool, err error) {
	if err := im.check(); err != nil {
		return false, err
	}
	if err := im.memory.allows(a); err != nil {
		return false, err
	}
	element, err := elementOf[T]()
	if err != nil {
		return false, err
	}
	f := im.format()
	want := channelType(f)
	switch channel := element.Channel(); {
	case channel == reflect.Float32 && f.Kind() == tree.Float && 4*f.Channels%element.Size == 0:
		return want != reflect.Float32, nil
	case channel == want && f.Size()%element.Size == 0, element.Type.Kind() == reflect.Uint8:
		return false, nil
	}
	return false, im.Device().refused(errorf(ErrInvalid, "%v cannot hold %s texels; use %v for each channel, or bytes", element.Type, f.Format, want))
}

// channelType returns the Go type in which a format stores a channel.
func channelType(f tree.FormatInfo) reflect.Kind {
	switch {
	case f.Bits[0]%8 != 0: // the channels are packed in one word
		return reflect.Uint32
	case f.Encoding == tree.EncodingFloat && f.Bits[0] == 32:
		return reflect.Float32
	case f.Encoding == tree.EncodingInt || f.Encoding == tree.EncodingSnorm:
		return reflect.Int8 + reflect.Kind(f.Bits[0]/16)
	}
	return reflect.Uint8 + reflect.Kind(f.Bits[0]/16)
}

// WriteTexels queues a copy of data into an image or view, row after row with no
// padding. T is one channel, or an array or struct of a texel's channels, in the
// type that the format stores: uint8 for rgba8, int32 for r32i. It may be float32
// for any format that shaders see as floats, the half ones included, and the
// values are then converted. Bytes are the stored bytes of any format.
func WriteTexels[T any](im *Image, data []T) error {
	converted, err := texelsAs[T](im, writes)
	if err != nil {
		return err
	}
	f, raw, count := im.format(), bytesOf(data), texelCount(im.size)
	each := f.Size()
	if converted {
		each = 4 * f.Channels
	}
	if want := count * int64(each); int64(len(raw)) != want {
		return im.Device().refused(errorf(ErrInvalid, "%d by %d by %d texels of %s take %d elements of %v, not %d",
			im.size[0], im.size[1], im.size[2], f.Format, want/int64(reflect.TypeFor[T]().Size()), reflect.TypeFor[T](), len(data)))
	}
	if converted {
		floats := raw
		raw = make([]byte, count*int64(f.Size()))
		for i := range int(count) {
			var v texel.Value
			for c := range f.Channels {
				v[c] = binary.LittleEndian.Uint32(floats[i*each+4*c:])
			}
			texel.Encode(&f, raw[i*f.Size():], v)
		}
	}
	return im.write(raw)
}

// ReadTexels returns the texels of an image or view, as WriteTexels takes them.
func ReadTexels[T any](ctx context.Context, im *Image) ([]T, error) {
	converted, err := texelsAs[T](im, reads)
	if err != nil {
		return nil, err
	}
	raw, err := im.read(ctx)
	if err != nil {
		return nil, err
	}
	f, size := im.format(), int(reflect.TypeFor[T]().Size())
	if !converted {
		data := make([]T, len(raw)/size)
		copy(bytesOf(data), raw)
		return data, nil
	}
	count := len(raw) / f.Size()
	data := make([]T, count*4*f.Channels/size)
	floats := bytesOf(data)
	for i := range count {
		v := texel.Decode(&f, raw[i*f.Size():])
		for c := range f.Channels {
			binary.LittleEndian.PutUint32(floats[4*(i*f.Channels+c):], v[c])
		}
	}
	return data, nil
}

// Clear queues the setting of every texel of an image or view to one value, as a
// shader's imageStore would store it.
func (im *Image) Clear(r, g, b, a float64) error {
	if err := im.check(); err != nil {
		return err
	}
	f := im.format()
	var v texel.Value
	for c, x := range [4]float64{r, g, b, a} {
		switch whole := x == math.Trunc(x); {
		case f.Kind() == tree.Float:
			v[c] = math.Float32bits(float32(x))
		case whole && f.Kind() == tree.Int && x >= math.MinInt32 && x <= math.MaxInt32,
			whole && f.Kind() == tree.Uint && x >= 0 && x <= math.MaxUint32:
			v[c] = uint32(int64(x))
		default:
			return im.Device().refused(errorf(ErrInvalid, "%v is not a value for a channel of %s, which holds %v values", x, f.Format, f.Kind()))
		}
	}
	value := make([]byte, f.Size())
	texel.Encode(&f, value, v)
	return im.store(func(padded span) error { return padded.fill(value) })
}

// CopyFrom queues a copy of an image or view of the same format and size. The two
// may overlap. If src is on another device, the copy goes through the host and waits for it.
func (im *Image) CopyFrom(ctx context.Context, src *Image) error {
	for _, each := range []*Image{im, src} {
		if err := each.check(); err != nil {
			return err
		}
	}
	defer runtime.KeepAlive(src)
	defer runtime.KeepAlive(im)
	switch {
	case src.Format() != im.Format() || src.size != im.size:
		return im.Device().refused(errorf(ErrInvalid, "cannot copy %v texels of %s into %v of %s; the formats and sizes must be equal", src.size, src.Format(), im.size, im.Format()))
	case src.Device() != im.Device():
		data, err := src.read(ctx)
		if err != nil {
			return err
		}
		return im.write(data)
	case src.memory == im.memory || src.kind != im.kind: // drivers copy directly only between two images of one kind
		return src.load(im.Device().life, func(from span) error { return im.store(func(to span) error { return to.copyFrom(from) }) })
	}
	return im.Device().queue(&driver.Command{Op: driver.OpCopyImage, Texels: &driver.Texels{Src: src.point(), Dst: im.point(), Size: im.size}},
		"copying an image", src.readUse(), im.writeUse())
}

// CopyToImage queues a copy of the buffer's bytes into an image or view, as its
// stored texels, row after row with no padding. The sizes must be equal.
func (b *Buffer[T]) CopyToImage(dst *Image) error {
	s, err := b.texelsOf(dst)
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(b)
	bytes, pitch, count := dst.rows()
	return dst.store(func(padded span) error { return moveRows(padded, pitch, s, bytes, bytes, count) })
}

// CopyFromImage is the reverse of CopyToImage.
func (b *Buffer[T]) CopyFromImage(src *Image) error {
	s, err := b.texelsOf(src)
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(b)
	bytes, pitch, count := src.rows()
	return src.load(b.Device().life, func(padded span) error {
		return s.memory.inSteps(s.writeAccess(), func() error { return moveRows(s, bytes, padded, pitch, bytes, count) })
	})
}

func (b *Buffer[T]) texelsOf(im *Image) (span, error) {
	s, err := b.whole()
	if err == nil {
		err = im.check()
	}
	if err != nil {
		return s, err
	}
	switch bytes, _, count := im.rows(); {
	case im.Device() != b.Device():
		return s, im.Device().refused(errorf(ErrInvalid, "%v and %v are on different devices; use CopyFrom to bring one over", s.memory, im.memory))
	case s.size != bytes*count:
		return s, im.Device().refused(errorf(ErrInvalid, "%v has %d bytes and the texels of %v have %d; use View or Region to make them equal", s.memory, s.size, im.memory, bytes*count))
	}
	return s, nil
}
