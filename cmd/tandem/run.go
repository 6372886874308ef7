package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/datafile/picture"
)

func init() { register(runCommand) }

// runFlags is the command line of `tandem run`. It becomes a plan, which a
// session carries out on one device; run_output.go writes the
// results, and run_compare.go compares those of several sessions.
type runFlags struct {
	sourceFlags
	device                     string
	check, checkNaN, debug     bool
	dash                       bool
	launches                   []launch
	in, zero, set, images, out []string
	steps, every               int
	swaps, samplers            []string
	columns, skipRows          []string
	decimals                   []string
	tolerance                  float64
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run SHADER... (--n X[,Y[,Z]] | --groups X[,Y[,Z]])",
		Short: "Run shaders on data from files",
		Long: `Run a GLSL compute shader, or several in turn on buffers that they share by name.

A NAME is a block's, an instance's, a member's or an image's, or a binding such as
ssbo:0. A FILE is .npy, .csv, .tsv, .txt, .json, .jsonl or .bin (raw bytes); for an
image, also .png, and .jpg to read. - is standard input or output, as text. For
another format, or a file with no such extension, put the format first: npy:-.

A selector is a backend (wgpu, gl, cpu, browser), a backend and index (gl:1), a type
(gpu, software) or part of a device's name. "all" runs every device and compares them,
with headless Chromium among them if it is installed.`,
		Example: echoShader + ` \
      tandem run - --n 3 --set x=1,2,3 --out x=-
  tandem run saxpy.comp --n 1000 --in x=x.npy --in y=y.csv --set a=2 --out y=-
  tandem run blur.comp --n 640,480 --in source=photo.jpg --image result=rgba8:640x480 --out result=blurred.png
  tandem run forces.comp move.comp --n 4096 --in pos=start.npy --zero vel=4096 \
      --steps 1000 --swap pos,next --every 100 --out pos=pos-%05d.npy`,
		Args: someShaders,
		RunE: func(cmd *cobra.Command, args []string) error {
			// Nearly all of the heap is buffers without pointers, so collecting often is
			// cheap, and keeps memory near their size.
			defer debug.SetGCPercent(debug.SetGCPercent(25))
			// A closed standard output or error must not end the process, which may have files to write.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			p, err := newPlan(cmd, &f, args)
			if err != nil {
				return err
			}
			return p.run(cmd)
		},
	}
	f.addTo(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.VarP(&launchFlag{&f.launches, false}, "n", "n", "run exactly this many invocations; give it once, or once for each shader")
	flags.Var(&launchFlag{&f.launches, true}, "groups", "run this many whole workgroups")
	flags.StringArrayVar(&f.in, "in", nil, "fill a buffer, block or image, as `NAME=FILE`")
	flags.StringArrayVar(&f.zero, "zero", nil, "make a buffer of zeroed elements, as `NAME=COUNT`")
	flags.StringArrayVar(&f.set, "set", nil, "set a uniform, push constant or specialization constant, as `NAME=V[,V...]`")
	flags.StringArrayVar(&f.images, "image", nil, "give an image's format and size, as `NAME=FORMAT:WxH[xD]`")
	flags.StringArrayVar(&f.samplers, "sampler", nil, "set a filter (nearest, linear) and wraps (clamp, repeat, mirror, border), as `NAME=WORD[,WORD...]`")
	flags.StringArrayVar(&f.out, "out", nil, "write a result, as `NAME=FILE`; a FILE of - prints it")
	flags.StringVar(&f.device, "device", "", "the device's `selector`, or all (default: TANDEM_DEVICE, or the best)")
	flags.BoolVar(&f.check, "check", false, "run on the CPU device, and report races and stray accesses")
	flags.BoolVar(&f.checkNaN, "check-nan", false, "as --check, and report where a NaN or infinity arises")
	flags.BoolVar(&f.debug, "debug", false, "turn on debugPrintfEXT and assert, as --check does")
	flags.BoolVar(&f.dash, "dash", false, "show the run on the dashboard afterwards, until Ctrl-C")
	flags.Float64Var(&f.tolerance, "tolerance", 1e-4, "with --device all, the `share` by which floats may differ")
	flags.IntVar(&f.steps, "steps", 1, "run the shaders in turn `N` times")
	flags.StringArrayVar(&f.swaps, "swap", nil, "exchange two buffers or images after each step, as `X,Y`")
	flags.IntVar(&f.every, "every", 0, "write the outputs that have a %d in their name every `K` steps")
	flags.StringArrayVar(&f.columns, "columns", nil, "take these columns of an input, as `NAME=A,B,...`")
	flags.StringArrayVar(&f.skipRows, "skip-rows", nil, "pass over the first lines of an input, as `NAME=N`")
	flags.StringArrayVar(&f.decimals, "decimal", nil, "the decimal mark of one table or all, as `[NAME=]MARK`: point or comma (default: as the numbers show)")
	completeFlag(cmd, "decimal", "point", "comma")
	return cmd
}

var decimalMarks = map[string]rune{"point": '.', ".": '.', "comma": ',', ",": ','}

// validate finds the wrong calls that need no shader to be seen.
func (f *runFlags) validate(shaders int) error {
	for _, text := range f.decimals {
		if mark := text[strings.Index(text, "=")+1:]; decimalMarks[mark] == 0 {
			return usagef("--decimal takes point or comma, and got %q", mark)
		}
	}
	switch {
	case len(f.launches) == 0:
		return usagef("say how much to run: --n for invocations, or --groups for workgroups%s", f.sizeHint())
	case len(f.launches) != 1 && len(f.launches) != shaders:
		return usagef("got %d of --n and --groups; give one, or one for each of the shaders", len(f.launches))
	case f.steps < 1 || f.every < 0:
		return usagef("--steps and --every take a number from 1")
	case (f.check || f.checkNaN) && f.device != "" && !strings.HasPrefix(f.device, "cpu"):
		return usagef("--check runs on the CPU device; leave out --device %s", f.device)
	case !(f.tolerance >= 0):
		return usagef("--tolerance takes a number from 0")
	}
	return nil
}

// sizeHint gives the size of an input picture, which the user may not know.
func (f *runFlags) sizeHint() string {
	for _, text := range f.in {
		_, value, _ := strings.Cut(text, "=")
		in := parseFile(value)
		if info, err := os.Stat(in.path); err != nil || !info.Mode().IsRegular() || !in.isPicture() {
			continue
		}
		if pic, err := picture.Load(in.path); err == nil {
			return fmt.Sprintf("; --n %d,%d is one for each pixel of %s", pic.Bounds().Dx(), pic.Bounds().Dy(), in.path)
		}
	}
	return ""
}

// openOptions sends what shaders print to w, if they are to print.
func (f *runFlags) openOptions(w io.Writer) []compute.OpenOption {
	if !f.debug && !f.checked() {
		return nil
	}
	return []compute.OpenOption{compute.Debug(func(r compute.Report) { fmt.Fprint(w, r.Output()) })}
}

// checked reports whether the run is in one of the CPU device's checking modes.
func (f *runFlags) checked() bool {
	return strings.HasPrefix(strings.ToLower(f.selector()), "cpu:check")
}

func (f *runFlags) selector() string {
	if f.checkNaN {
		return "cpu:check-nan"
	}
	if f.check && !strings.HasPrefix(f.device, "cpu:check") {
		return "cpu:check"
	}
	return cmp.Or(f.device, os.Getenv("TANDEM_DEVICE"))
}

// A launch is the size of a run, in invocations or in groups.
type launch struct {
	size   [3]int
	groups bool
}

// A launchFlag adds to the list that --n and --groups share, which keeps their order.
type launchFlag struct {
	list   *[]launch
	groups bool
}

func (*launchFlag) String() string { return "" }

func (*launchFlag) Type() string { return "X[,Y[,Z]]" }

func (f *launchFlag) Set(text string) error {
	size, ok := parseSize(text, 0)
	if !ok {
		return usagef("give one to three counts, such as 1000 or 640,480")
	}
	*f.list = append(*f.list, launch{size, f.groups})
	return nil
}

// parseSize reads one to three numbers from least on, between commas or x's.
func parseSize(text string, least int) (size [3]int, ok bool) {
	size = [3]int{1, 1, 1}
	parts := strings.Split(strings.ReplaceAll(strings.ToLower(text), "x", ","), ",")
	if len(parts) > len(size) || strings.HasPrefix(text, "0x") {
		return size, false
	}
	for i, part := range parts {
		n, err := strconv.Atoi(strings.TrimSpace(part))
		if size[i] = n; err != nil || n < least {
			return size, false
		}
	}
	return size, true
}
