package texel

import (
	"bytes"
	"math"
	"testing"

	"github.com/tandem-gpu/tandem/shaders/tree"
)

func TestHalfValues(t *testing.T) {
	for x, want := range map[float64]uint16{
		1: 0x3C00, -2: 0xC000, 65504: 0x7BFF, 65519: 0x7BFF, 65520: 0x7C00, math.Inf(-1): 0xFC00,
		0x1p-14: 0x0400, 0x1p-24: 1, 0x1p-25: 0, 0x1.8p-24: 2, 1 + 0x1p-11: 0x3C00, 1 + 0x3p-11: 0x3C02, 1.0 / 3: 0x3555,
	} {
		if got := ToHalf(x); got != want {
			t.Errorf("ToHalf(%v) = %#x, want %#x", x, got, want)
		}
	}
}

func TestEveryHalfSurvivesARoundTrip(t *testing.T) {
	for i := range 1 << 16 {
		x := float64(FromHalf(uint16(i)))
		if isNaN := i&0x7FFF > 0x7C00; math.IsNaN(x) != isNaN || !isNaN && ToHalf(x) != uint16(i) {
			t.Fatalf("%#x became %v, then %#x", i, x, ToHalf(x))
		}
	}
}

func TestKnownTexels(t *testing.T) {
	minus := func(n int32) uint32 { return uint32(-n) }
	for _, c := range []struct {
		format  tree.Format
		in, out Value
		bytes   []byte
	}{
		{"rgba8", Floats(-1, 0.2, 1, 7), Floats(0, 0.2, 1, 1), []byte{0, 51, 255, 255}},
		{"rg8_snorm", Floats(-3, 1, 5, 5), Floats(-1, 1, 0, 1), []byte{0x81, 0x7F}},
		{"r16f", Floats(-2, 1, 1, 0), Floats(-2, 0, 0, 1), []byte{0, 0xC0}},
		{"rg8i", Value{minus(200), 200}, Value{minus(128), 127, 0, 1}, []byte{0x80, 0x7F}},
		{"r32ui", Value{0xF1020304}, Value{0xF1020304, 0, 0, 1}, []byte{4, 3, 2, 0xF1}},
		{"rgb10_a2ui", Value{1, 2, 5000, 1}, Value{1, 2, 1023, 1}, []byte{1, 8, 0xF0, 0x7F}},
		{"r11f_g11f_b10f", Floats(1, -1, 1e9, 0), Floats(1, 0, 64512, 1), []byte{0xC0, 0x03, 0xC0, 0xF7}},
	} {
		info, _ := c.format.Info()
		got := make([]byte, info.Size())
		Encode(&info, got, c.in)
		if out := Decode(&info, got); !bytes.Equal(got, c.bytes) || out != c.out {
			t.Errorf("%s: stored %x and read %x, want %x and %x", c.format, got, out, c.bytes, c.out)
		}
	}
}

func TestEveryFormatSurvivesARoundTrip(t *testing.T) {
	for _, info := range tree.Formats() {
		want := []byte("0123456789ABCDEF")[:info.Size()]
		got := make([]byte, len(want))
		if Encode(&info, got, Decode(&info, want)); !bytes.Equal(got, want) {
			t.Errorf("%s: %x became %x", info.Format, want, got)
		}
	}
}
