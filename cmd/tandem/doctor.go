package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/internal/chromium"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Try every device, and say what to install for those that are missing",
		Long: `Run a small shader on every device and check its result. For a backend that has
no device, say why and what to install. Check the tools for the browser too.

The status is 1 if a device fails, or if TANDEM_DEVICE matches none. A backend or
tool that is merely absent does not count.`,
		Example: "  tandem doctor",
		Args:    noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			d := doctor{out: cmd.OutOrStdout()}
			fmt.Fprintf(d.out, "tandem %s on %s/%s\n\nDevices\n", currentVersion(), runtime.GOOS, runtime.GOARCH)
			d.checkDevices(cmd.Context())
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			fmt.Fprintln(d.out, "\nSettings")
			d.checkSettings(cmd.Context())
			fmt.Fprintln(d.out, "\nFor serve, build, play and wasm-exec")
			d.checkTools()
			if d.failed {
				return exitStatus(statusFailed)
			}
			return nil
		},
	}
}

type doctor struct {
	out    io.Writer
	failed bool
}

// say prints a finding, whose verdict is ok, note, absent or FAILED.
func (d *doctor) say(verdict, format string, args ...any) {
	d.failed = d.failed || verdict == "FAILED"
	fmt.Fprintf(d.out, "  %-7s %s\n", verdict, strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\n          "))
}

func (d *doctor) checkDevices(ctx context.Context) {
	hardware := false
	for _, platform := range compute.Platforms(ctx) {
		if platform.Err != nil {
			d.say("absent", "%v", platform.Err)
		}
		for _, info := range platform.Devices {
			if err := tryDevice(ctx, info); err != nil {
				d.say("FAILED", "%-7s %s: %v\nUpdate its driver, or choose another device with TANDEM_DEVICE.", info.Selector(), info.Name, err)
				continue
			}
			d.say("ok", "%-7s %s (%s)", info.Selector(), info.Name, typeWord(info.Type))
			hardware = hardware || info.Type != compute.CPU
		}
	}
	if !hardware {
		d.say("note", "No GPU works here. Software devices give the same results, slowly.\n%s", gpuAdvice())
	}
}

const trialShader = `#version 430
layout(local_size_x = 4) in;
layout(std430, binding = 0) buffer Data { uint data[]; };
void main() { data[gl_GlobalInvocationID.x] *= gl_GlobalInvocationID.x + 1u; }
`

func tryDevice(ctx context.Context, info compute.Info) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	device, err := compute.Open(ctx, compute.Select(info.Selector()))
	if err != nil {
		return err
	}
	defer device.Close()
	kernel, err := device.Compile(ctx, trialShader)
	if err != nil {
		return err
	}
	data, err := compute.Upload(device, []uint32{2, 3, 5, 7})
	if err != nil {
		return err
	}
	if err := kernel.Run(data.Len(), compute.Args{"data": data}); err != nil {
		return err
	}
	got, err := data.Download(ctx)
	if want := []uint32{2, 6, 15, 28}; err == nil && !slices.Equal(got, want) {
		return fmt.Errorf("a test shader gave %v instead of %v", got, want)
	}
	return err
}

// driverSettings are variables that can hide a device, or put another in its place.
var driverSettings = []string{
	"VK_ICD_FILENAMES", "VK_DRIVER_FILES", "LIBGL_ALWAYS_SOFTWARE", "GALLIUM_DRIVER", "MESA_GL_VERSION_OVERRIDE",
	"MESA_LOADER_DRIVER_OVERRIDE", "__EGL_VENDOR_LIBRARY_FILENAMES", "NVIDIA_VISIBLE_DEVICES",
	"VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE", "LIBGL_DRIVERS_PATH", "__EGL_VENDOR_LIBRARY_DIRS",
	"NVIDIA_DRIVER_CAPABILITIES", "TANDEM_GL_CONTEXT",
}

func (d *doctor) checkSettings(ctx context.Context) {
	selector := os.Getenv("TANDEM_DEVICE")
	if infos, err := compute.Devices(ctx, compute.Select(selector)); err != nil {
		d.say("FAILED", "TANDEM_DEVICE is %q: %v", selector, err)
	} else {
		d.say("ok", "TANDEM_DEVICE is %s, so programs open %s", cmp.Or(selector, "not set"), infos[0].Selector())
	}
	for _, name := range driverSettings {
		if value, ok := os.LookupEnv(name); ok {
			d.say("note", "%s=%s decides which drivers load; check it if a device is missing", name, value)
		}
	}
}

func (d *doctor) checkTools() {
	if path, err := exec.LookPath("go"); err != nil {
		d.say("absent", "the go command is not on PATH: install Go from https://go.dev/dl")
	} else {
		d.say("ok", "Go at %s", path)
	}
	if path, err := chromium.Find(""); err != nil {
		d.say("absent", "%v", err)
	} else {
		d.say("ok", "a browser at %s", path)
	}
}
