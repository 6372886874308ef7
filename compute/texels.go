package compute

import (
	"context"
	"encoding/binary"
	"math"
	"reflect"

	"github.com/tandem-gpu/tandem/compute/internal/queue"
	"github.com/tandem-gpu/tandem/internal/raw"
	"github.com/tandem-gpu/tandem/internal/shaders/texel"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func (im *Image) format() tree.FormatInfo {
	info, _ := im.texels.Memory.Desc.Format.Info()
	return info
}

// texelsAs checks that t can hold the image's texels. It reports whether they are
// converted, which they are when float32 stands for channels of another width.
func (im *Image) texelsAs(t reflect.Type, a queue.Access) (converted bool, err error) {
	if err := im.allowed(a); err != nil {
		return false, err
	}
	element, err := elementOf(t)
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
	return false, im.device.refusef(ErrInvalid, "%v cannot hold %s texels; use %v for each channel, or bytes", element.Type, f.Format, want)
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
	converted, err := im.texelsAs(reflect.TypeFor[T](), queue.Writes)
	if err != nil {
		return err
	}
	f, stored := im.format(), raw.Bytes(data)
	each, count := f.Size(), im.texels.Bytes()/int64(f.Size())
	if converted {
		each = 4 * f.Channels
	}
	if want := count * int64(each); int64(len(stored)) != want {
		return im.device.refusef(ErrInvalid, "%d by %d by %d texels of %s take %d elements of %v, not %d",
			im.texels.Size[0], im.texels.Size[1], im.texels.Size[2], f.Format, want/int64(reflect.TypeFor[T]().Size()), reflect.TypeFor[T](), len(data))
	}
	if converted {
		floats := stored
		stored = make([]byte, count*int64(f.Size()))
		for i := range int(count) {
			var v texel.Value
			for c := range f.Channels {
				v[c] = binary.LittleEndian.Uint32(floats[i*each+4*c:])
			}
			texel.Encode(&f, stored[i*f.Size():], v)
		}
	}
	return im.texels.Write(stored)
}

// ReadTexels returns the texels of an image or view, as WriteTexels takes them.
func ReadTexels[T any](ctx context.Context, im *Image) ([]T, error) {
	converted, err := im.texelsAs(reflect.TypeFor[T](), queue.Reads)
	if err != nil {
		return nil, err
	}
	stored, err := im.texels.Read(orBackground(ctx))
	if err != nil {
		return nil, err
	}
	f, size := im.format(), int(reflect.TypeFor[T]().Size())
	if !converted {
		data := make([]T, len(stored)/size)
		copy(raw.Bytes(data), stored)
		return data, nil
	}
	count := len(stored) / f.Size()
	data := make([]T, count*4*f.Channels/size)
	floats := raw.Bytes(data)
	for i := range count {
		v := texel.Decode(&f, stored[i*f.Size():])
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
			return im.device.refusef(ErrInvalid, "%v is not a value for a channel of %s, which holds %v values", x, f.Format, f.Kind())
		}
	}
	value := make([]byte, f.Size())
	texel.Encode(&f, value, v)
	return im.texels.Fill(value)
}

// CopyFrom queues a copy of an image or view of the same format and size. The two
// may overlap. If src is on another device, the copy goes through the host and waits for it.
// Within a device, it is dropped when ctx ends if that comes from Cancellable.
func (im *Image) CopyFrom(ctx context.Context, src *Image) error {
	for _, each := range []*Image{im, src} {
		if err := each.check(); err != nil {
			return err
		}
	}
	if src.Format() != im.Format() || src.texels.Size != im.texels.Size {
		return im.device.refusef(ErrInvalid, "cannot copy %v texels of %s into %v of %s; the formats and sizes must be equal", src.texels.Size, src.Format(), im.texels.Size, im.Format())
	}
	return im.texels.CopyFrom(orBackground(ctx), &src.texels)
}

// CopyToImage queues a copy of the buffer's bytes into an image or view, as its
// stored texels, row after row with no padding. The sizes must be equal.
func (b *Buffer[T]) CopyToImage(dst *Image) error {
	s, err := b.texelsOf(dst)
	if err != nil {
		return err
	}
	return dst.texels.CopyFromBuffer(s.Span)
}

// CopyFromImage is the reverse of CopyToImage.
func (b *Buffer[T]) CopyFromImage(src *Image) error {
	s, err := b.texelsOf(src)
	if err != nil {
		return err
	}
	return src.texels.CopyToBuffer(s.Span)
}

func (b *Buffer[T]) texelsOf(im *Image) (span, error) {
	s, err := b.whole()
	if err == nil {
		err = im.check()
	}
	if err != nil {
		return s, err
	}
	switch bytes := im.texels.Bytes(); {
	case im.Device() != b.Device():
		return s, im.device.refusef(ErrInvalid, "%v and %v are on different devices; use CopyFrom to bring one over", s.Memory, im.texels.Memory)
	case s.Size != bytes:
		return s, im.device.refusef(ErrInvalid, "%v has %d bytes and the texels of %v have %d; use View or Region to make them equal", s.Memory, s.Size, im.texels.Memory, bytes)
	}
	return s, nil
}
