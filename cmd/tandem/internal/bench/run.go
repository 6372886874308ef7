package bench

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/textbook"
)

// Options are the settings of Run.
type Options struct {
	// Quick makes the work small, as it always is on a software device.
	Quick bool
	// Only, if not empty, keeps the rows whose names contain it, or one of its parts between commas.
	Only string
	// BreakEven adds to the rows of package algo the size from which they beat plain Go.
	BreakEven bool
	// Export, if not empty, is a folder for each textbook kernel's text and expected result.
	Export string
}

// Keeps reports whether Only allows the row with a name.
func (o Options) Keeps(name string) bool {
	return slices.ContainsFunc(strings.Split(o.Only, ","), func(part string) bool { return strings.Contains(name, part) })
}

// A Report is what Run measured on one device.
type Report struct {
	Device string `json:"device"` // its selector
	Name   string `json:"name"`
	Driver string `json:"driver"`
	Quick  bool   `json:"quick"`
	Rows   []Row  `json:"rows"`
}

// A Row is one kind of work. Its figures are medians of wall time to completion.
type Row struct {
	Work string `json:"work"`
	// Unit is that of Tandem and Direct: a rate if it ends in "/s", else a time.
	Unit   string  `json:"unit"`
	Tandem float64 `json:"tandem"`
	// Direct is the figure for the work written by hand, or zero if there is none.
	Direct float64 `json:"direct,omitempty"`
	// DirectWrong says that there is none because the driver alone gave a wrong result.
	DirectWrong bool `json:"directWrong,omitempty"`
	// Ratio is Tandem divided by Direct.
	Ratio float64 `json:"ratio,omitempty"`
	// Allocations counts the kit's for each run, where none are promised.
	Allocations *float64   `json:"allocations,omitempty"`
	BreakEven   *BreakEven `json:"breakEven,omitempty"`
	Problem     *Problem   `json:"problem,omitempty"`

	resized bool // the problem is smaller than the row's name or the manual says
}

// A Problem says what a row timed, so that another program can time the same.
type Problem struct {
	Kind  string `json:"kind"`
	Shape []int  `json:"shape"`
	// Calls is how many were timed together, and Seconds the time of one.
	Calls   int     `json:"calls"`
	Seconds float64 `json:"seconds"`
}

// A BreakEven compares work on the device, transfers included, with one goroutine.
type BreakEven struct {
	// From is the number of elements from which the device is faster, or 0 if it never was.
	From int `json:"from"`
	// Tried is the most elements that were tried.
	Tried int `json:"tried"`
}

// A session is what the work on one device has to go on.
type session struct {
	device    *compute.Device
	quick     bool
	breakEven bool
	export    string
	kit       *kit
	direct    subject // nil if the backend has no baseline
	bare      *bare   // nil until it is needed
}

// A work measures and checks one row; Run fills in its Work and Ratio.
type work struct {
	name string
	run  func(ctx context.Context, s *session) (Row, error)
}

// works lists the rows in order.
var works = allWorks()

func allWorks() []work {
	list := slices.Clone(basicWorks)
	for i := range blocks {
		list = append(list, work{blocks[i].name, blocks[i].run})
	}
	for _, e := range textbook.Entries {
		list = append(list, textbookWork(e))
	}
	for _, s := range slices.Concat(everydayShapes(), arrayShapes()) {
		list = append(list, s.work())
	}
	return list
}

// basicWorks have a baseline on each backend's API.
var basicWorks = []work{
	{"saxpy", sideBySide(trySaxpy, func(z sizes, kit, direct sample) Row {
		row := gigabytes(12*float64(z.elements)*float64(z.launches), kit, direct)
		row.Problem = &Problem{Kind: "saxpy", Shape: []int{z.elements}, Calls: z.launches, Seconds: kit.median.Seconds() / float64(z.launches)}
		return row
	})},
	{"tiny run", sideBySide(trySteps, func(z sizes, kit, direct sample) Row {
		row := microseconds(z.steps, kit, direct)
		row.Allocations = new(float64(kit.allocations) / float64(z.steps))
		return row
	})},
	{"run and read", sideBySide(tryRoundTrips, func(z sizes, kit, direct sample) Row {
		row := microseconds(z.roundTrips, kit, direct)
		row.Problem = &Problem{Kind: "run and read", Shape: []int{groupSize}, Calls: z.roundTrips, Seconds: kit.median.Seconds() / float64(z.roundTrips)}
		return row
	})},
	{"upload", sideBySide(tryUpload, func(z sizes, kit, direct sample) Row {
		return gigabytes(float64(z.transferBytes), kit, direct)
	})},
	{"download", sideBySide(tryDownload, func(z sizes, kit, direct sample) Row {
		return gigabytes(float64(z.transferBytes), kit, direct)
	})},
}

// Names returns the names of the rows.
func Names() (names []string) {
	for _, w := range works {
		names = append(names, w.name)
	}
	return names
}

// sideBySide makes a work of a trial, which it runs on the kit and on the baseline.
func sideBySide(try trial, row func(z sizes, kit, direct sample) Row) func(context.Context, *session) (Row, error) {
	return func(ctx context.Context, s *session) (Row, error) {
		size := fullSizes
		if s.quick {
			size = quickSizes
		}
		size.warmUp = s.warmUp()
		// Whole MiB keep the work valid on a device that allows less.
		limits := s.device.Info().Limits
		size.elements = int(min(int64(size.elements), limits.StorageBytes>>20<<20/4))
		size.transferBytes = int(min(int64(size.transferBytes), limits.BufferBytes>>20<<20))
		kit, err := try(ctx, s.kit, size)
		if err != nil {
			return Row{}, err
		}
		var direct sample
		if s.direct != nil {
			debug.FreeOSMemory() // a full trial leaves gigabytes behind
			if direct, err = try(ctx, s.direct, size); err != nil {
				return Row{}, fmt.Errorf("written by hand: %w", err)
			}
		}
		return row(size, kit, direct), nil
	}
}

func gigabytes(bytes float64, kit, direct sample) Row {
	row := Row{Unit: "GB/s", Tandem: bytes / 1e9 / kit.median.Seconds()}
	if direct.median > 0 {
		row.Direct = bytes / 1e9 / direct.median.Seconds()
	}
	return row
}

func microseconds(runs int, kit, direct sample) Row {
	row := Row{Unit: "µs", Tandem: kit.median.Seconds() * 1e6 / float64(runs)}
	if direct.median > 0 {
		row.Direct = direct.median.Seconds() * 1e6 / float64(runs)
	}
	return row
}

// Run measures a device. A row that fails, or whose result is wrong, is left out
// of the report and named in the error.
func Run(ctx context.Context, device *compute.Device, options Options) (Report, error) {
	info := device.Info()
	s := &session{device: device, quick: options.Quick || info.Type == compute.CPU, breakEven: options.BreakEven, export: options.Export}
	report := Report{Device: info.Selector(), Name: info.Name, Driver: info.Driver, Quick: s.quick, Rows: []Row{}}
	var err error
	if s.kit, err = openKit(ctx, device); err != nil {
		return report, err
	}
	defer s.kit.close()
	if open := baselines[info.Backend]; open != nil {
		if s.direct, err = open(ctx, info); err != nil {
			return report, fmt.Errorf("opening the device without the kit: %w", err)
		}
		defer s.direct.close()
	}
	defer func() {
		if s.bare != nil {
			s.bare.close()
		}
	}()
	var failures []error
	for _, w := range works {
		if !options.Keeps(w.name) || ctx.Err() != nil {
			continue
		}
		row, err := w.run(ctx, s)
		debug.FreeOSMemory()
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", w.name, err))
			continue
		}
		if row.Work = w.name; row.Direct > 0 {
			row.Ratio = row.Tandem / row.Direct
		}
		report.Rows = append(report.Rows, row)
	}
	return report, errors.Join(append(failures, ctx.Err())...)
}
