// Spectrogram draws a WAV file's frequencies against time, with package array and no kernel of its own. Time runs to
// the right, and frequency up to half the sample rate. It checks some columns against plain Go. With no file it makes a sound.
//
//	go run ./examples/spectrogram song.wav song.png
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"log"
	"math"
	"math/cmplx"
	"os"
	"path/filepath"
	"strings"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/algo"
	"github.com/tandem-gpu/tandem/compute/array"
)

const (
	mostColumns = 2000
	decibels    = 100 // between black and a sine wave as loud as the loudest sample
)

func main() {
	log.SetFlags(0)
	size := flag.Int("size", 1024, "the samples in a frame, from 16 to 16384; the picture is half as high")
	flag.Parse()
	args, out := flag.Args(), "spectrogram.png"
	if last := len(args) - 1; last >= 0 && strings.EqualFold(filepath.Ext(args[last]), ".png") {
		args, out = args[:last], args[last]
	}
	if len(args) > 1 || *size < 16 || *size > 16384 {
		log.Fatal("usage: spectrogram [-size 16..16384] [IN.wav] [OUT.png]")
	}
	if err := run(context.Background(), strings.Join(args, ""), out, *size); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, inPath, outPath string, size int) error {
	s := sweep(22050, 8)
	if inPath != "" {
		file, err := os.ReadFile(inPath)
		if err != nil {
			return err
		}
		if s, err = decodeWAV(file); err != nil {
			return fmt.Errorf("%s: %w", inPath, err)
		}
		if s.cutShort {
			log.Printf("%s is cut short; drawing what it has", inPath)
		}
	}
	dev, err := compute.Open(ctx)
	if err != nil {
		return err
	}
	defer dev.Close()
	a := analysisOf(s, size, mostColumns)
	picture, err := a.draw(ctx, dev, 1<<22)
	if err != nil {
		return err
	}
	if err := a.check(picture); err != nil {
		return err
	}
	out, err := os.Create(outPath)
	if err != nil {
		return err
	}
	if err := errors.Join(png.Encode(out, picture), out.Close()); err != nil {
		return err
	}
	fmt.Printf("%s shows %.2f s from 0 to %d Hz, and agrees with plain Go\n", outPath, float64(len(s.samples)/s.channels)/float64(s.rate), s.rate/2)
	return nil
}

// sweep returns a rising tone on the left, and on the right a wavering one with overtones, and a click each second.
func sweep(rate, seconds int) sound {
	s := sound{rate: rate, channels: 2}
	for i := range rate * seconds {
		t := float64(i) / float64(rate)
		left, right := 0.5*math.Sin(math.Pi*0.45*float64(rate)*t*t/float64(seconds)), 0.0
		for overtone := 1.0; overtone <= 5; overtone++ {
			right += 0.3 / (overtone * overtone) * math.Sin(overtone*(2*math.Pi*880*t+60*math.Sin(2*math.Pi*t)))
		}
		if i%rate == rate/2 {
			right += 0.5
		}
		s.samples = append(s.samples, float32(left), float32(right))
	}
	return s
}

// An analysis says how a sound is cut up. A column shows the mean power of some frames, in all the channels.
type analysis struct {
	sound
	size, hop       int // the samples of a frame, and from each frame to the next
	columns, frames int // frames in each column
	gain            float64
}

func analysisOf(s sound, size, mostColumns int) analysis {
	a := analysis{sound: s, size: size, hop: size / 4}
	all := max(len(s.samples)/s.channels-size+a.hop-1, 0)/a.hop + 1
	a.frames = (all + mostColumns - 1) / mostColumns
	a.columns = (all + a.frames - 1) / a.frames
	peak := 1e-30
	for _, sample := range s.samples {
		peak = max(peak, math.Abs(float64(sample)))
	}
	a.gain = 4 / float64(size) / peak // Hann's window leaves a quarter of a sine wave in its point of the spectrum
	return a
}

// under returns the samples that some columns show, with silence after the end.
func (a analysis) under(first, columns int) []float32 {
	samples := make([]float32, ((columns*a.frames-1)*a.hop+a.size)*a.channels)
	copy(samples, a.samples[first*a.frames*a.hop*a.channels:])
	return samples
}

// draw makes the picture in strips whose frames have about so many samples, as those of a long recording would fill the device.
func (a analysis) draw(ctx context.Context, dev *compute.Device, samples int) (*image.Paletted, error) {
	picture := image.NewPaletted(image.Rect(0, 0, a.columns, a.size/2+1), heat())
	step := max(samples/(a.frames*a.channels*a.size), 1)
	for first := 0; first < a.columns; first += step {
		columns := min(step, a.columns-first)
		levels, err := a.strip(ctx, dev, first, columns)
		if err != nil {
			return nil, err
		}
		for y := range picture.Rect.Dy() {
			copy(picture.Pix[picture.PixOffset(first, y):], levels[y*columns:][:columns])
		}
	}
	return picture, nil
}

// strip returns the pixels of some columns, row by row.
func (a analysis) strip(ctx context.Context, dev *compute.Device, first, columns int) ([]uint8, error) {
	frames, points := columns*a.frames, a.size/2+1
	samples, err1 := array.Upload(dev, a.under(first, columns), -1, a.channels)
	windowed, err2 := array.New[float32](dev, frames, a.channels, a.size)
	spectra, err3 := array.New[complex64](dev, frames, a.channels, points)
	power, err4 := array.New[float32](dev, columns, points)
	levels, err5 := array.New[uint8](dev, points, columns)
	for _, made := range []io.Closer{samples, windowed, spectra, power, levels} {
		defer made.Close() // which does nothing to one that could not be made
	}
	if err := errors.Join(err1, err2, err3, err4, err5); err != nil {
		return nil, err
	}

	framed := compute.Args{"x": samples.Windows(0, a.size, a.hop), "gain": a.gain, "angle": 2 * math.Pi / float64(a.size)}
	if err := array.Map(ctx, windowed, "x * gain * (0.5 - 0.5 * cos(angle * i2))", framed); err != nil {
		return nil, err
	}
	if err := array.RFFT(ctx, spectra, windowed); err != nil {
		return nil, err
	}
	byColumn := compute.Args{"z": spectra.Reshape(columns, -1, points), "count": a.frames * a.channels}
	if err := array.Reduce(ctx, power, algo.OpAdd, "dot(z, z) / count", byColumn, 1); err != nil {
		return nil, err
	}
	// A byte takes the nearest value that it can hold, so the faintest points are 0.
	upright := compute.Args{"power": power.T().Step(0, -1), "scale": 255 * 10 / math.Ln10 / decibels}
	if err := array.Map(ctx, levels, "255.5 + scale * log(max(power, 1e-30))", upright); err != nil {
		return nil, err
	}
	return levels.Download(ctx)
}

// heat runs from black through purple and orange to white.
func heat() (palette color.Palette) {
	for level := range 256 {
		t := float64(level) / 255
		ramp := func(from, to float64) float64 { return min(max((t-from)/(to-from), 0), 1) }
		palette = append(palette, color.RGBA{uint8(255 * ramp(0.1, 0.65)), uint8(255 * ramp(0.45, 0.95)), uint8(255 * (0.55*(ramp(0, 0.3)-ramp(0.3, 0.65)) + ramp(0.8, 1))), 255})
	}
	return palette
}

// check works out some rows of five columns by the definition of the Fourier transform.
func (a analysis) check(picture *image.Paletted) error {
	for i := range 5 {
		column := (a.columns - 1) * i / 4
		samples := a.under(column, 1)
		for k := 0; k <= a.size/2; k += max(a.size/64, 1) {
			sums := make([]complex128, a.frames*a.channels)
			for j := range a.size {
				angle := 2 * math.Pi * float64(j) / float64(a.size)
				weight := cmplx.Rect(a.gain*(0.5-0.5*math.Cos(angle)), -angle*float64(k))
				for n := range sums {
					sums[n] += weight * complex(float64(samples[(n/a.channels*a.hop+j)*a.channels+n%a.channels]), 0)
				}
			}
			var power float64
			for _, z := range sums {
				power += real(z*cmplx.Conj(z)) / float64(len(sums))
			}
			got, want := picture.ColorIndexAt(column, a.size/2-k), min(max(255*(1+10*math.Log10(power)/decibels), 0), 255)
			if math.Abs(float64(got)-want) > 1 {
				return fmt.Errorf("point %d of column %d has the level %d, and plain Go makes it %.1f", k, column, got, want)
			}
		}
	}
	return nil
}
