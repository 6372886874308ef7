package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/cmd/tandem/internal/runner"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/datafile/picture"
)

// runFlags is the command line of `tandem run`, apart from the flags that give NAME=VALUE.
type runFlags struct {
	sourceFlags
	job                          runner.Job
	trace                        runner.Trace
	check, checkNaN, debug, dash bool
	launches                     []compute.Grid
	swaps, decimals, shows       []string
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

A selector is a backend (wgpu, gl, vk, cpu, browser), a backend and index (gl:1), a type
(gpu, software) or part of a device's name. "all" runs every device and compares them,
with headless Chromium among them if it is installed.

A capture from the dashboard (.tcap) takes the place of the shader, its size and its
inputs. It is replayed, and the results are compared with those that it holds.`,
		Example: echoShader + ` \
      tandem run - --n 3 --set x=1,2,3 --out x=-
  tandem run saxpy.comp --n 1000 --in x=x.npy --in y=y.csv --set a=2 --out y=-
  tandem run blur.comp --n 640,480 --in source=photo.jpg --image result=rgba8:640x480 --out result=blurred.png
  tandem run forces.comp move.comp --n 4096 --in pos=start.npy --zero vel=4096 \
      --steps 1000 --swap pos,next --every 100 --out pos=pos-%05d.npy
  tandem run sum.comp --n 8 --zero sums=8 --trace 3,0,0
  tandem run bug.tcap --device all
  tandem run heat.comp --n 256,256 --zero u=65536 --swap u,next --steps 10000 --every 20 --show u`,
		Args: someShaders,
		RunE: f.run,
	}
	f.addTo(cmd)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.VarP(launchFlag{&f.launches, compute.Count}, "n", "n", "run exactly this many invocations; give it once, or once for each shader")
	flags.Var(launchFlag{&f.launches, compute.Groups}, "groups", "run this many whole workgroups")
	flags.StringArray("in", nil, "fill a buffer, block or image, as `NAME=FILE`")
	flags.StringArray("zero", nil, "make a buffer of zeroed elements, as `NAME=COUNT`")
	flags.StringArray("set", nil, "set a uniform, push constant or specialization constant, as `NAME=V[,V...]`")
	flags.StringArray("image", nil, "give an image's format and size, as `NAME=FORMAT:WxH[xD]`")
	flags.StringArray("sampler", nil, "set a filter (nearest, linear) and wraps (clamp, repeat, mirror, border), as `NAME=WORD[,WORD...]`")
	flags.StringArray("out", nil, "write a result, as `NAME=FILE`; a FILE of - prints it")
	flags.StringArrayVar(&f.shows, "show", nil, "draw a buffer or image in a window as it changes, as `NAME[=WORD,...]`, with words such as points, 640x480, inferno or 0:1")
	flags.StringVar(&f.job.Device, "device", "", "the device's `selector`, or all (default: TANDEM_DEVICE, or the best)")
	flags.BoolVar(&f.check, "check", false, "run on the CPU device, and report races and stray accesses")
	flags.BoolVar(&f.checkNaN, "check-nan", false, "as --check, and report where a NaN or infinity arises")
	flags.BoolVar(&f.debug, "debug", false, "turn on debugPrintfEXT and assert, as --check does")
	addTraceFlags(flags, &f.trace)
	flags.BoolVar(&f.dash, "dash", false, "show the run on the dashboard afterwards, until Ctrl-C")
	flags.Float64Var(&f.job.Tolerance, "tolerance", 1e-4, "with --device all, the `share` by which floats may differ")
	flags.IntVar(&f.job.Steps, "steps", 1, "run the shaders in turn `N` times")
	flags.StringArrayVar(&f.swaps, "swap", nil, "exchange two buffers or images after each step, as `X,Y`")
	flags.IntVar(&f.job.Every, "every", 0, "write the outputs that have a %d in their name, and draw, every `K` steps")
	flags.StringArray("columns", nil, "take these columns of an input, as `NAME=A,B,...`")
	flags.StringArray("skip-rows", nil, "pass over the first lines of an input, as `NAME=N`")
	flags.StringArrayVar(&f.decimals, "decimal", nil, "the decimal mark of one table or all, as `[NAME=]MARK`: point or comma (default: as the numbers show)")
	completeFlag(cmd, "decimal", "point", "comma")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, paths []string) (err error) {
	// Nearly all of the heap is buffers without pointers, so collecting often is
	// cheap, and keeps memory near their size.
	defer debug.SetGCPercent(debug.SetGCPercent(25))
	// A closed standard output or error must not end the process, which may have files to write.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stdout, stderr := cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr()
	if err := f.readJob(cmd, paths); err != nil {
		return err
	}
	job := f.job
	job.Stdout, job.Progress = stdout, newProgressBar(stderr)
	job.Warn = func(warning error) { fmt.Fprintln(stderr, "tandem: warning:", worded(warning)) }
	if !slices.Contains(paths, "-") {
		job.Stdin = cmd.InOrStdin()
	}
	if job.Device = f.selector(); f.debug || strings.HasPrefix(strings.ToLower(job.Device), "cpu:check") {
		job.Debug = stderr
	}
	var show func()
	if f.dash {
		if show, err = recordDashboard(ctx, &job, stderr); err != nil {
			return err
		}
	}
	r, err := runner.Open(ctx, job)
	if err != nil {
		return err
	}
	defer r.Close()
	printWarnings(cmd, r.Warnings())
	switch err = r.Run(ctx); {
	case errors.Is(err, runner.ErrUnread):
		return exitStatus(statusClosedPipe)
	case errors.As(err, new(runner.Mistake)):
		err = usageError{err}
	case err == nil && job.Capture != nil && !f.hasOutput(runner.File.IsStream):
		fmt.Fprint(stdout, replayVerdict(job.Capture, r.Devices()))
	case err == nil && len(r.Devices()) > 1 && !f.hasOutput(runner.File.IsStream):
		fmt.Fprintln(stdout, "These devices agree:")
		for _, device := range r.Devices() {
			fmt.Fprintln(stdout, " ", device)
		}
	}
	if show == nil || ctx.Err() != nil {
		return err
	}
	// The devices stay open for the dashboard, which is of most use after a failure.
	if err != nil {
		printError(stderr, err)
		err = exitStatus(statusFailed)
	}
	show()
	return err
}

// readJob makes the job of the flags, and of the shaders or the capture that paths name.
func (f *runFlags) readJob(cmd *cobra.Command, paths []string) error {
	if err := f.readCapture(cmd, paths); err != nil {
		return err
	}
	if err := cmp.Or(f.parse(cmd, len(paths)), f.parseTrace(cmd)); err != nil || f.job.Capture != nil {
		return err
	}
	return f.readShaders(cmd, paths)
}

// parse puts the flags in the job, and finds the wrong calls that need no shader to be seen.
func (f *runFlags) parse(cmd *cobra.Command, shaders int) (err error) {
	job := &f.job
	job.Inputs = parseInputs(cmd, f.decimals, &err)
	job.Values = given(cmd, "set", &err, parseList)
	job.Zeros = given(cmd, "zero", &err, parseCount("elements", 1))
	job.Images = given(cmd, "image", &err, parseImage)
	job.Samplers = given(cmd, "sampler", &err, parseSampler)
	job.Outputs = given(cmd, "out", &err, parseFile)
	if err == nil {
		job.Show, err = parseShow(f.shows)
	}
	for _, text := range f.swaps {
		x, y, ok := strings.Cut(text, ",")
		if !ok || strings.Contains(y, ",") {
			return usagef("--swap takes two names, as X,Y, and got %q", text)
		}
		label := "--swap " + text
		job.Swaps = append(job.Swaps, [2]runner.Ref{{Name: strings.TrimSpace(x), Label: label}, {Name: strings.TrimSpace(y), Label: label}})
	}
	switch {
	case len(f.launches) == 0:
		return usagef("say how much to run: --n for invocations, or --groups for workgroups%s", f.sizeHint())
	case len(f.launches) != 1 && len(f.launches) != shaders:
		return usagef("got %d of --n and --groups; give one, or one for each of the shaders", len(f.launches))
	case job.Steps < 1 || job.Every < 0:
		return usagef("--steps and --every take a number from 1")
	case (f.check || f.checkNaN) && job.Device != "" && !strings.HasPrefix(job.Device, "cpu"):
		return usagef("--check runs on the CPU device; leave out --device %s", job.Device)
	case !(job.Tolerance >= 0):
		return usagef("--tolerance takes a number from 0")
	case err == nil && job.Every > 0 && job.Show == nil && !f.hasOutput(runner.File.IsNumbered):
		return usagef("--every needs an output with the step in its name, such as --out pos=pos-%%05d.npy, or one that is printed")
	}
	return err
}

func (f *runFlags) hasOutput(is func(runner.File) bool) bool {
	return slices.ContainsFunc(f.job.Outputs, func(out runner.Given[runner.File]) bool { return is(out.Value) })
}

func (f *runFlags) readShaders(cmd *cobra.Command, paths []string) error {
	options, err := f.options()
	if err != nil {
		return err
	}
	for i, path := range paths {
		src, err := readSource(cmd, path)
		if err != nil {
			return err
		}
		if compute.IsSaved([]byte(src.text)) && (len(f.defines) > 0 || len(f.includeDirs) > 0 || f.entry != "" || f.noGuards) {
			return usagef("%s is a saved kernel, so --no-guards, -D, -I and --entry cannot change it; give them to tandem compile", path)
		}
		f.job.Shaders = append(f.job.Shaders, runner.Shader{Name: src.name, Text: src.text, Options: options, Grid: f.launches[min(i, len(f.launches)-1)]})
	}
	return nil
}

// sizeHint gives the size of an input picture, which the user may not know.
func (f *runFlags) sizeHint() string {
	for _, in := range f.job.Inputs {
		if info, err := os.Stat(in.Value.Path); err != nil || !info.Mode().IsRegular() || !in.Value.IsPicture() {
			continue
		}
		if pic, err := picture.Load(in.Value.Path); err == nil {
			return fmt.Sprintf("; --n %d,%d is one for each pixel of %s", pic.Bounds().Dx(), pic.Bounds().Dy(), in.Value.Path)
		}
	}
	return ""
}

func (f *runFlags) selector() string {
	if f.checkNaN {
		return "cpu:check-nan"
	}
	if f.check && !strings.HasPrefix(f.job.Device, "cpu:check") {
		return "cpu:check"
	}
	return cmp.Or(f.job.Device, os.Getenv("TANDEM_DEVICE"))
}
