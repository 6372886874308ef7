package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/cmd/tandem/internal/bench"
	"github.com/tandem-gpu/tandem/compute"
)

func newBenchCommand() *cobra.Command {
	var selectors []string
	var options bench.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Time Tandem beside the same work written directly on OpenGL and WebGPU",
		Long: `Time Tandem beside the same work written directly on OpenGL and WebGPU, and
then the algorithms of compute/algo. Three groups follow, which --only can name:
textbook (kernels as people first write them), shape (the algorithms at everyday
sizes) and array (the operations of compute/array).

Every result is checked against plain Go, and a wrong one fails the command. A
slow one does not. Without --device or TANDEM_DEVICE every GPU is measured,
or if there is none, every software device. Full sizes need about 2 GiB on the GPU
and 5 GiB of RAM.`,
		Example: `  tandem bench
  tandem bench --device gl --only saxpy --json
  tandem bench --only 'textbook,shape product'`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !slices.ContainsFunc(bench.Names(), options.Keeps) {
				return usagef("--only %q matches none of: %s", options.Only, strings.Join(bench.Names(), ", "))
			}
			return runBench(cmd, selectors, options, asJSON)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&selectors, "device", nil, "measure the device that `SELECTOR` names, or all; may be repeated")
	flags.BoolVar(&options.Quick, "quick", false, "use small sizes, as software devices always do")
	flags.StringVar(&options.Only, "only", "", "measure only the work whose name contains `TEXT`, or a part of it between commas")
	flags.BoolVar(&options.BreakEven, "break-even", false, "find the size from which each algorithm beats plain Go, transfers included")
	flags.StringVar(&options.Export, "export", "", "write each textbook kernel's text and expected result to `FOLDER`")
	flags.BoolVar(&asJSON, "json", false, "print JSON instead of tables")
	return cmd
}

func runBench(cmd *cobra.Command, selectors []string, options bench.Options, asJSON bool) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	selectors, err := benchSelectors(ctx, selectors)
	if err != nil {
		return err
	}
	reports := []bench.Report{}
	var failures []error
	for _, selector := range selectors {
		device, err := compute.Open(ctx, compute.Select(selector))
		if err != nil {
			failures = append(failures, err)
			continue
		}
		report, err := bench.Run(ctx, device, options)
		if err = errors.Join(err, device.Close()); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", report.Device, err))
		}
		if reports = append(reports, report); !asJSON {
			fmt.Fprintln(out, report)
		}
	}
	if asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		failures = append(failures, encoder.Encode(reports))
	}
	return errors.Join(failures...)
}

// benchSelectors resolves what the user asked for to one selector for each device.
func benchSelectors(ctx context.Context, asked []string) ([]string, error) {
	if selector := os.Getenv("TANDEM_DEVICE"); len(asked) == 0 && selector != "" {
		asked = []string{selector}
	}
	if len(asked) > 0 && !slices.Contains(asked, "all") {
		return asked, nil
	}
	devices, err := compute.Devices(ctx)
	hasGPU := slices.ContainsFunc(devices, func(d compute.Info) bool { return d.Type != compute.CPU })
	var selectors []string
	for _, d := range devices {
		if len(asked) > 0 || !hasGPU || d.Type != compute.CPU {
			selectors = append(selectors, d.Selector())
		}
	}
	return selectors, err
}
