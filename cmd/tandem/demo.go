package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/cmd/tandem/internal/demo"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/web"
)

func demoCommand() *cobra.Command {
	var selector string
	var dash bool
	cmd := &cobra.Command{
		Use:   "demo [FILE]",
		Short: "Run two real jobs on every device, and check them against plain Go",
		Long: `Count the bytes of FILE (by default the go command) and move 4,096 bodies one step, on every
device found. Each result is checked against plain Go. On a terminal the demo ends by
serving the dashboard on a live workload.`,
		Example: `  tandem demo
  tandem demo video.mp4 --device wgpu`,
		Args:              arguments(0, 1, "at most one file"),
		ValidArgsFunction: completeAnyFile,
	}
	cmd.Flags().StringVar(&selector, "device", "", "run only on the devices that match this `selector`")
	cmd.Flags().BoolVar(&dash, "dash", false, "end with the dashboard (default true on a terminal)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, out := cmd.Context(), cmd.OutOrStdout()
		path, err := demoFile(args)
		if err != nil {
			return err
		}
		histogram, err := demo.Histogram(path)
		if err != nil {
			return err
		}
		devices, err := compute.Devices(ctx, compute.Select(os.Getenv("TANDEM_DEVICE")), compute.Select(selector))
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "The file is %s. Times are in milliseconds; the total includes transfers.\n\n", path)
		if err := runDemo(ctx, out, devices, histogram, demo.NBody(4096)); err != nil {
			return err
		}
		if dash || !cmd.Flags().Changed("dash") && isTerminal(out) {
			return showDashboard(ctx, out, devices[0])
		}
		return nil
	}
	return cmd
}

func demoFile(args []string) (string, error) {
	if len(args) > 0 {
		return args[0], nil
	}
	if path, err := exec.LookPath("go"); err == nil {
		return path, nil
	}
	return os.Executable()
}

func runDemo(ctx context.Context, out io.Writer, devices []compute.Info, jobs ...demo.Job) error {
	ms := func(d time.Duration) string {
		if d == 0 {
			return "-"
		}
		return fmt.Sprintf("%.2f", d.Seconds()*1000)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "DEVICE\tJOB\tCOMPILE\tON DEVICE\tTOTAL\tPLAIN GO\tRESULT")
	var failures []error
	for _, info := range devices {
		device, err := compute.Open(ctx, compute.Select(info.Selector()))
		if err != nil {
			failures = append(failures, err)
			continue
		}
		for _, job := range jobs {
			result := "matches"
			t, err := job.Run(ctx, device)
			if err != nil {
				result, failures = "FAILED", append(failures, fmt.Errorf("%v on %v: %w", job, device, err))
			}
			fmt.Fprintf(table, "%v\t%v\t%s\t%s\t%s\t%s\t%s\n", device, job, ms(t.Compile), ms(t.GPU), ms(t.Total), ms(job.Plain()), result)
		}
		failures = append(failures, device.Close())
	}
	return errors.Join(append(failures, table.Flush())...)
}

func showDashboard(ctx context.Context, out io.Writer, info compute.Info) error {
	device, err := compute.Open(ctx, compute.Select(info.Selector()))
	if err != nil {
		return err
	}
	defer device.Close()
	url, err := web.Serve(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\nA galaxy is turning on %v.\nDashboard: %s (Ctrl-C stops)\n", device, url)
	return demo.Simulate(ctx, device)
}
