package main

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A sound has a sample for each channel in turn.
type sound struct {
	rate, channels int
	samples        []float32
	cutShort       bool // its file ends before the samples do
}

var little = binary.LittleEndian

// The encodings that a fmt chunk can name.
const (
	pcm        = 1
	ieeeFloat  = 3
	extensible = 0xFFFE
)

var compressions = map[uint16]string{2: "ADPCM", 6: "A-law", 7: "µ-law", 0x11: "IMA ADPCM", 0x31: "GSM", 0x55: "MP3"}

// decodeWAV reads integer samples of 8 to 32 bits, and floats of 32 or 64.
func decodeWAV(file []byte) (s sound, err error) {
	if len(file) < 12 || !slices.Contains([]string{"RIFF", "RF64", "BW64"}, string(file[:4])) || string(file[8:12]) != "WAVE" {
		if len(file) >= 4 && string(file[:4]) == "RIFX" {
			return s, errors.New("it is a big-endian WAV file (RIFX); save it as an ordinary one")
		}
		return s, fmt.Errorf("it is not a WAV file, as it starts with %q; convert it to one", file[:min(len(file), 12)])
	}
	format, data, cutShort := chunks(file[12:])
	switch {
	case len(format) < 16:
		return s, errors.New("it has no whole fmt chunk, so it is cut short or damaged")
	case data == nil:
		return s, errors.New("it has no data chunk, so it is cut short or damaged")
	}
	encoding, block := little.Uint16(format), int(little.Uint16(format[12:]))
	if encoding == extensible && len(format) >= 26 {
		encoding = little.Uint16(format[24:]) // the start of a GUID
	}
	s = sound{channels: int(little.Uint16(format[2:])), rate: int(little.Uint32(format[4:])), cutShort: cutShort}
	width := block / max(s.channels, 1) // a sample of 12 or 20 bits lies at the top of its bytes
	switch {
	case encoding != pcm && encoding != ieeeFloat:
		return s, fmt.Errorf("its samples are encoded as %s; save it as PCM", cmp.Or(compressions[encoding], fmt.Sprintf("format %#x", encoding)))
	case s.rate <= 0 || block == 0 || block != width*s.channels:
		return s, fmt.Errorf("its fmt chunk is damaged: it gives %d channels in %d bytes, at %d Hz", s.channels, block, s.rate)
	case encoding == pcm && width > 4 || encoding == ieeeFloat && width != 4 && width != 8:
		return s, fmt.Errorf("its samples have %d bits; save it with 16, 24 or 32", 8*width)
	case len(data) < block:
		return s, errors.New("it has no samples")
	}
	s.samples = make([]float32, len(data)/block*s.channels)
	for i := range s.samples {
		s.samples[i] = sampleOf(data[i*width:][:width], encoding)
		if v := float64(s.samples[i]); math.IsNaN(v) || math.IsInf(v, 0) {
			return s, fmt.Errorf("its sample at %.3f s is %v", float64(i/s.channels)/float64(s.rate), v)
		}
	}
	return s, nil
}

// chunks finds the two that matter, among any others.
func chunks(rest []byte) (format, data []byte, cutShort bool) {
	const unknown = math.MaxUint32 // a program that wrote to a pipe, or was stopped, left this or 0
	long := uint64(0)
	for len(rest) >= 8 && (format == nil || data == nil) {
		name, size := string(rest[:4]), uint64(little.Uint32(rest[4:]))
		if rest = rest[8:]; name == "data" && (size == unknown || size == 0) {
			size = cmp.Or(long, uint64(len(rest)))
		}
		body := rest[:min(size, uint64(len(rest)))]
		switch {
		case name == "fmt ":
			format = body
		case name == "data":
			data, cutShort = body, uint64(len(body)) < size
		case name == "ds64" && len(body) >= 16: // it has the sizes of a file that may pass 4 GiB
			long = little.Uint64(body[8:])
		}
		// A zero should follow a chunk of odd size, and some programs leave it out.
		if rest = rest[len(body):]; len(body)%2 == 1 && len(rest) > 0 && rest[0] == 0 {
			rest = rest[1:]
		}
	}
	return format, data, cutShort
}

func sampleOf(bytes []byte, encoding uint16) float32 {
	switch {
	case encoding == ieeeFloat && len(bytes) == 8:
		return float32(math.Float64frombits(little.Uint64(bytes)))
	case encoding == ieeeFloat:
		return math.Float32frombits(little.Uint32(bytes))
	case len(bytes) == 1:
		return float32(int(bytes[0])-128) / 128
	}
	var word [4]byte
	copy(word[4-len(bytes):], bytes)
	return float32(int32(little.Uint32(word[:]))) / (1 << 31)
}
