package main

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/computetest"
)

func TestSpectrogramAgreesWithPlainGo(t *testing.T) {
	// The channels have one tone, at an eighth of the rate, and would cancel if they were mixed.
	s := sound{rate: 8000, channels: 2}
	for i := range 250 {
		v := float32(0.1 * math.Sin(2*math.Pi*float64(i)/8))
		s.samples = append(s.samples, v, -v)
	}
	a := analysisOf(s, 32, 10)
	computetest.Each(t, func(t *testing.T, dev *compute.Device) {
		picture, err := a.draw(t.Context(), dev, 1000) // in two strips
		if err == nil {
			err = a.check(picture)
		}
		if err != nil {
			t.Fatal(err)
		}
		if tone, far := picture.ColorIndexAt(6, 16-4), picture.ColorIndexAt(6, 2); tone != 255 || far != 0 {
			t.Errorf("the tone has the level %d, and a point far from it %d; want 255 and 0", tone, far)
		}
		if slices.Reverse(picture.Pix); a.check(picture) == nil {
			t.Error("a picture that is upside down passed the check")
		}
	})
}

func chunk(name, body string) string {
	return name + string(little.AppendUint32(nil, uint32(len(body)))) + body + "\x00"[:len(body)%2]
}

// format returns the body of a fmt chunk at 8,000 Hz.
func format(encoding, channels, width, bits uint16) string {
	var body []byte
	for _, field := range []uint16{encoding, channels, 8000, 0, 0, 0, channels * width, bits} {
		body = little.AppendUint16(body, field)
	}
	return string(body)
}

const riff = "RIFF\x00\x00\x00\x00WAVE"

func wav(format, data string) string { return riff + chunk("fmt ", format) + chunk("data", data) }

func TestWAVFilesAsTheyAreSaved(t *testing.T) {
	const shorts, floats = "\x00\x40\x00\x80", "\x00\x00\x00\x3F\x00\x00\x80\xBF"
	const guid = "\x00\x00\x00\x00\x10\x00\x80\x00\x00\xAA\x00\x38\x9B\x71"
	mono, stereo := chunk("fmt ", format(pcm, 1, 2, 16)), format(pcm, 2, 2, 16)
	for name, file := range map[string]string{
		"8 bits":            wav(format(pcm, 1, 1, 8), "\xC0\x00"),
		"16 bits, stereo":   wav(stereo, shorts),
		"24 bits":           wav(format(pcm, 1, 3, 24), "\x00\x00\x40\x00\x00\x80"),
		"32 bits":           wav(format(pcm, 1, 4, 32), "\x00\x00\x00\x40\x00\x00\x00\x80"),
		"floats":            wav(format(ieeeFloat, 1, 4, 32)+"\x00\x00", floats),
		"doubles":           wav(format(ieeeFloat, 1, 8, 64), "\x00\x00\x00\x00\x00\x00\xE0\x3F\x00\x00\x00\x00\x00\x00\xF0\xBF"),
		"24 bits in 32":     wav(format(extensible, 2, 4, 32)+"\x16\x00\x18\x00\x03\x00\x00\x00\x01\x00"+guid, "\x00\x00\x00\x40\x00\x00\x00\x80"),
		"extensible floats": wav(format(extensible, 2, 4, 32)+"\x16\x00\x20\x00\x03\x00\x00\x00\x03\x00"+guid, floats),
		"other chunks":      riff + chunk("JUNK", "odd") + mono + chunk("LIST", "INFO") + chunk("data", shorts) + chunk("id3 ", "tags"),
		"no padding":        riff + mono + "LIST\x03\x00\x00\x00odd" + chunk("data", shorts),
		"data first":        riff + chunk("data", shorts) + mono,
		"from a pipe":       riff + mono + "data\xFF\xFF\xFF\xFF" + shorts,
		"never finished":    riff + mono + "data\x00\x00\x00\x00" + shorts,
		"RF64":              "RF64\xFF\xFF\xFF\xFFWAVE" + chunk("ds64", "--------\x04\x00\x00\x00\x00\x00\x00\x00") + mono + "data\xFF\xFF\xFF\xFF" + shorts + chunk("LIST", "INFO"),
		"cut short":         strings.TrimSuffix(wav(stereo, shorts+"abcd"), "d"),
	} {
		s, err := decodeWAV([]byte(file))
		if err != nil || !slices.Equal(s.samples, []float32{0.5, -1}) || s.rate != 8000 || s.cutShort != (name == "cut short") {
			t.Errorf("%s: got %+v, %v; want the samples 0.5 and -1", name, s, err)
		}
	}
	for cause, file := range map[string]string{
		`starts with ""`:   "",
		`starts with "ID3`: "ID3\x04 and then an MP3",
		"big-endian":       "RIFX" + wav(stereo, shorts)[4:],
		"no whole fmt":     wav(stereo, shorts)[:30],
		"no data chunk":    riff + mono,
		"no samples":       wav(stereo, ""),
		"µ-law":            wav(format(7, 1, 1, 8), shorts),
		"format 0x161":     wav(format(0x161, 1, 1, 8), shorts),
		"0 channels":       wav(format(pcm, 0, 2, 16), shorts),
		"64 bits":          wav(format(pcm, 1, 8, 64), floats),
		"is NaN":           wav(format(ieeeFloat, 1, 4, 32), "\x00\x00\xC0\x7F"),
	} {
		if _, err := decodeWAV([]byte(file)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}
