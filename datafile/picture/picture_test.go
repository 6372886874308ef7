package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func load(t *testing.T, file []byte) (image.Image, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "picture")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

// exif is a TIFF structure whose one tag is the orientation.
func exif(bigEndian bool, value byte) []byte {
	if bigEndian {
		return append([]byte("MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01"), 0, value, 0, 0, 0, 0, 0, 0)
	}
	return append([]byte("II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00"), value, 0, 0, 0, 0, 0, 0, 0)
}

func asJPEG(t *testing.T, p image.Image, tiff []byte) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := jpeg.Encode(&file, p, nil); err != nil {
		t.Fatal(err)
	}
	segment := slices.Concat([]byte{0xff, 0xe1, 0, byte(8 + len(tiff))}, []byte("Exif\x00\x00"), tiff)
	return slices.Insert(file.Bytes(), 2, segment...)
}

func asPNG(t *testing.T, p image.Image, tiff []byte) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, p); err != nil {
		t.Fatal(err)
	}
	const afterHeader = 33
	chunk := slices.Concat([]byte{0, 0, 0, byte(len(tiff))}, []byte("eXIf"), tiff)
	return slices.Insert(file.Bytes(), afterHeader, binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))...)
}

// The expected corners follow from Exif's definition of each value, by the sides
// that the first row and the first column lie along.
func TestPicturesAreTurnedUpright(t *testing.T) {
	source := image.NewGray16(image.Rect(0, 0, 32, 16))
	for i := range 64 {
		source.Set(i%8, i/8, color.White)
	}
	for value, want := range map[byte][3]int{ // the width, then where the white corner shows
		1: {32, 0, 0}, 2: {32, 31, 0}, 3: {32, 31, 15}, 4: {32, 0, 15}, 5: {16, 0, 0}, 6: {16, 15, 0}, 7: {16, 15, 31}, 8: {16, 0, 31},
		0: {32, 0, 0}, 9: {32, 0, 0}, // undefined
	} {
		for i, file := range [][]byte{asJPEG(t, source, exif(false, value)), asJPEG(t, source, exif(true, value)), asPNG(t, source, exif(true, value))} {
			p, err := load(t, file)
			if err != nil {
				t.Fatal(err)
			}
			if red, _, _, _ := p.At(want[1], want[2]).RGBA(); p.Bounds() != image.Rect(0, 0, want[0], 48-want[0]) || red < 0xc000 {
				t.Errorf("orientation %d in file %d: the bounds are %v, and the corner's level %d", value, i, p.Bounds(), red)
			}
		}
	}
}

func TestColoursAreKept(t *testing.T) {
	one, faint := image.Rect(0, 0, 1, 1), color.NRGBA{200, 100, 50, 1}
	for _, c := range []struct {
		source image.Image
		want   color.Color
	}{
		{&image.NRGBA{Pix: []byte{200, 100, 50, 1}, Stride: 4, Rect: one}, faint},
		{image.NewPaletted(one, color.Palette{faint}), faint},
		{&image.Gray{Pix: []byte{7}, Stride: 1, Rect: one}, color.NRGBA{7, 7, 7, 255}},
		{&image.Gray16{Pix: []byte{1, 2}, Stride: 2, Rect: one}, color.NRGBA64{0x102, 0x102, 0x102, 0xffff}},
		{&image.NRGBA64{Pix: []byte{1, 2, 3, 4, 5, 6, 0, 1}, Stride: 8, Rect: one}, color.NRGBA64{0x102, 0x304, 0x506, 1}},
	} {
		p, err := load(t, asPNG(t, c.source, exif(false, 6)))
		if err != nil {
			t.Fatal(err)
		}
		if got := p.At(0, 0); got != c.want {
			t.Errorf("a %T gave %#v, want %#v", c.source, got, c.want)
		}
	}
}

func TestDamage(t *testing.T) {
	source, tiff := image.NewGray(image.Rect(0, 0, 32, 16)), exif(false, 6)
	for n := range tiff {
		if _, err := load(t, asJPEG(t, source, tiff[:n])); err != nil {
			t.Errorf("%d bytes of the metadata spoilt the picture: %v", n, err)
		}
	}
	file := asJPEG(t, source, tiff)
	if _, err := load(t, file[:len(file)/2]); err == nil || !strings.Contains(err.Error(), "not a whole PNG or JPEG") {
		t.Errorf("half a file gave %v", err)
	}
}
