package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tandem-gpu/tandem/cmd/tandem/internal/runner"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/capture"
)

// This file holds run's --trace, and its replay of a capture.

func addTraceFlags(flags *pflag.FlagSet, t *runner.Trace) {
	flags.StringVar(&t.Name, "trace", "", "print each assignment and branch of the invocation `X[,Y[,Z]]`, from a replay on the CPU")
	flags.IntVar(&t.Step, "trace-step", 1, "with --steps, trace step `N`")
	flags.IntVar(&t.Options.Rounds, "trace-rounds", 20, "trace the first `N` rounds of each loop, and its last two")
	flags.DurationVar(&t.Options.Patience, "trace-timeout", 10*time.Second, "stop a trace whose workgroup has run for this `long`")
}

// parseTrace gives the job its trace, if it has one.
func (f *runFlags) parseTrace(cmd *cobra.Command) error {
	t, flags := &f.trace, cmd.Flags()
	if !flags.Changed("trace") {
		if slices.ContainsFunc([]string{"trace-step", "trace-rounds", "trace-timeout"}, flags.Changed) {
			return usagef("say which invocation to trace, as in --trace 7,0,0")
		}
		return nil
	}
	ids := strings.Split(strings.Trim(t.Name, "()"), ",")
	for axis, text := range ids {
		id, err := strconv.ParseUint(strings.TrimSpace(text), 10, 32)
		if err != nil || axis > 2 {
			return usagef("--trace takes one invocation's gl_GlobalInvocationID, such as 7 or 7,3,0, and got %q", t.Name)
		}
		t.Invocation[axis] = uint32(id)
	}
	switch {
	case t.Step < 1 || t.Step > f.job.Steps:
		return usagef("--trace-step takes a step from 1 to %d", f.job.Steps)
	case t.Options.Rounds < 1 || t.Options.Patience <= 0:
		return usagef("--trace-rounds and --trace-timeout take a value above 0")
	}
	if t.Label, t.To, f.job.Trace = "--trace "+t.Name, cmd.OutOrStdout(), t; f.hasOutput(runner.File.IsStream) {
		t.To = cmd.ErrOrStderr()
	}
	return nil
}

const captureExtension = ".tcap"

// isCapture reports whether a path names a capture, or what is meant to be one.
func isCapture(path string) bool {
	if strings.EqualFold(filepath.Ext(path), captureExtension) {
		return true
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // reading a pipe would use it up
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, len(capture.Magic))
	n, _ := io.ReadFull(file, head)
	return capture.IsCapture(head[:n])
}

// replayFlags are those that do not change the launch.
var replayFlags = []string{"out", "show", "device", "check", "check-nan", "debug", "dash", "tolerance", "trace", "trace-step", "trace-rounds", "trace-timeout"}

// readCapture makes the job the replay of a capture, if a path names one.
func (f *runFlags) readCapture(cmd *cobra.Command, paths []string) (err error) {
	i := slices.IndexFunc(paths, isCapture)
	if i < 0 {
		return nil
	}
	path := paths[i]
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains(replayFlags, flag.Name) {
			err = usagef("%s is a capture, which holds its whole launch; leave out --%s", path, flag.Name)
		}
	})
	if len(paths) > 1 {
		err = usagef("%s is a capture, which is replayed by itself; leave out the other files", path)
	}
	if err != nil {
		return err
	}
	var c *capture.Capture
	if err := runner.Interruptible(cmd.Context(), func() (err error) { c, err = loadCapture(path); return err }); err != nil {
		if !errors.As(err, new(*fs.PathError)) {
			err = fmt.Errorf("%s: %w", path, err)
		}
		return err
	}
	f.job.Capture, f.job.Shaders = c, []runner.Shader{runner.ShaderOf(path, c)}
	f.launches = []compute.Grid{f.job.Shaders[0].Grid}
	return nil
}

func loadCapture(path string) (*capture.Capture, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return capture.Load(file)
}

// replayVerdict is what to say of a replay that went without fault.
func replayVerdict(c *capture.Capture, devices []*compute.Device) string {
	text := "The capture holds no results to compare with. It was replayed on:\n"
	if c.HasResults() {
		text = fmt.Sprintf("The replay agrees with what %s gave, on:\n", c.Device)
	}
	for _, device := range devices {
		text += fmt.Sprintln(" ", device)
	}
	return text
}
