package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/compute/driver"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

func devicesCommand() *cobra.Command {
	var verbose, asJSON bool
	cmd := &cobra.Command{
		Use:   "devices [SELECTOR]",
		Short: "List the devices, best first",
		Long: `List the devices, or those that a selector matches, best first. The first
column is the selector for --device and TANDEM_DEVICE. If a device is missing,
tandem doctor says why.`,
		Example: `  tandem devices
  tandem devices -v gl:0
  tandem devices --json`,
		Args:              arguments(0, 1, "at most one selector"),
		ValidArgsFunction: completeDevices,
		RunE: func(cmd *cobra.Command, args []string) error {
			infos, err := compute.Devices(cmd.Context(), compute.Select(strings.Join(args, "")))
			if err != nil {
				return err
			}
			reports := make([]facts, len(infos))
			for i, info := range infos {
				reports[i] = deviceFacts(info)
			}
			if asJSON {
				return writeJSON(cmd, "", reports)
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			if verbose {
				printFacts(table, infos, reports)
			} else {
				printDevices(table, infos)
			}
			return table.Flush()
		},
	}
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "print all that is known of each device")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print all of it as JSON; what is unknown is null")
	return cmd
}

func printDevices(table io.Writer, infos []compute.Info) {
	fmt.Fprintln(table, "DEVICE\tNAME\tTYPE\tAPI\tMEMORY")
	for _, info := range infos {
		memory := "-"
		if info.GlobalMemory > 0 {
			memory = fmt.Sprintf("%.1f GiB", float64(info.GlobalMemory)/(1<<30))
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", info.Selector(), info.Name, typeWord(info.Type), cmp.Or(info.API.Text, "-"), memory)
	}
}

// typeWord returns the selector that matches a type of device.
func typeWord(t compute.DeviceType) string {
	return map[compute.DeviceType]string{
		compute.DiscreteGPU: "discrete", compute.IntegratedGPU: "integrated", compute.OtherGPU: "gpu",
		compute.Accelerator: "accelerator", compute.CPU: "software",
	}[t]
}

func printFacts(table io.Writer, infos []compute.Info, reports []facts) {
	for i, report := range reports {
		if i > 0 {
			fmt.Fprintln(table)
		}
		fmt.Fprintf(table, "%s  %s\n", infos[i].Selector(), infos[i].Name)
		report.print(table, "  ")
	}
}

// facts is a JSON object that keeps its order, so that one list serves both -v
// and --json. A nil value is unknown.
type facts []fact

type fact struct {
	name  string
	value any
}

func (f facts) MarshalJSON() ([]byte, error) {
	var members [][]byte
	for _, fact := range f {
		value, err := json.Marshal(fact.value)
		if err != nil {
			return nil, err
		}
		members = append(members, fmt.Appendf(nil, "%q:%s", fact.name, value))
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

func (f facts) print(table io.Writer, indent string) {
	for _, fact := range f {
		switch value := fact.value.(type) {
		case nil:
			fmt.Fprintf(table, "%s%s\tunknown\n", indent, fact.name)
		case facts:
			value.print(table, indent+fact.name+".")
		case []string:
			fmt.Fprintf(table, "%s%s\t%s\n", indent, fact.name, cmp.Or(wrap(value), "none"))
		default:
			fmt.Fprintf(table, "%s%s\t%v\n", indent, fact.name, value)
		}
	}
}

// wrap joins words into the lines of a table's second column.
func wrap(words []string) string {
	const width = 72
	var text strings.Builder
	used := 0
	for _, word := range words {
		switch {
		case used > 0 && used+len(word) > width:
			text.WriteString(",\n\t")
			used = 0
		case used > 0:
			text.WriteString(", ")
		}
		text.WriteString(word)
		used += len(word) + 2
	}
	return text.String()
}

// known returns nil for the zero value, by which a backend says that it cannot tell.
func known[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func maybe(m compute.Maybe) any {
	if m == compute.Unknown {
		return nil
	}
	return m == compute.Yes
}

// words returns a list that is never null in JSON.
func words[T ~string](list []T) []string {
	result := make([]string, len(list))
	for i, word := range list {
		result[i] = string(word)
	}
	return result
}

func deviceFacts(d compute.Info) facts {
	var widths any
	if len(d.VectorWidths) > 0 {
		var list facts
		for _, scalar := range slices.Sorted(maps.Keys(d.VectorWidths)) {
			list = append(list, fact{scalar, d.VectorWidths[scalar]})
		}
		widths = list
	}
	formats := d.Formats
	if formats == nil && d.Images {
		for _, f := range tree.Formats() {
			formats = append(formats, f.Format)
		}
	}
	return facts{
		{"selector", d.Selector()}, {"backend", d.Backend}, {"index", d.Index}, {"modes", words(d.Modes)},
		{"name", d.Name}, {"type", typeWord(d.Type)},
		{"vendor", known(d.Vendor)}, {"vendorId", known(d.VendorID)}, {"deviceId", known(d.DeviceID)},
		{"platform", facts{{"vendor", known(d.Platform.Vendor)}, {"name", known(d.Platform.Name)}, {"version", known(d.Platform.Version)}}},
		{"driver", known(d.Driver)}, {"api", versionFacts(d.API)}, {"language", versionFacts(d.Language)}, {"profile", known(d.Profile)},
		{"available", maybe(d.Available)}, {"compilerAvailable", maybe(d.CompilerAvailable)},
		{"computeUnits", known(d.ComputeUnits)}, {"clockMHz", known(d.ClockMHz)}, {"addressBits", known(d.AddressBits)},
		{"memoryBytes", known(d.GlobalMemory)}, {"unifiedMemory", maybe(d.UnifiedMemory)}, {"ecc", maybe(d.ECC)},
		{"dedicatedSharedMemory", maybe(d.DedicatedShared)}, {"littleEndian", maybe(d.LittleEndian)},
		{"features", words(d.Features.Names())}, {"subgroupSize", known(d.SubgroupSize)}, {"matrices", words(d.MatrixNames())}, {"vectorWidths", widths},
		{"timers", d.Timers}, {"images", d.Images}, {"writable3D", d.Writable3D}, {"borderColor", d.BorderColor}, {"glInterop", d.GLInterop},
		{"queue", facts{{"outOfOrder", d.Queue.OutOfOrder}, {"profiling", d.Queue.Profiling}}},
		{"limits", limitFacts(d.Limits)},
		{"formats", words(formats)}, {"monitors", words(d.Monitors)}, {"extensions", words(d.Extensions)},
	}
}

func versionFacts(v driver.Version) any {
	if v.Text == "" {
		return nil
	}
	return facts{{"text", v.Text}, {"major", v.Major}, {"minor", v.Minor}}
}

func limitFacts(l compute.Limits) facts {
	return facts{
		{"groupSize", l.GroupSize}, {"groupInvocations", l.GroupInvocations}, {"groups", l.Groups}, {"sharedBytes", l.SharedBytes},
		{"bufferBytes", l.BufferBytes}, {"storageBytes", l.StorageBytes}, {"uniformBytes", l.UniformBytes},
		{"storageBuffers", l.StorageBuffers}, {"uniformBuffers", l.UniformBuffers},
		{"sampledImages", l.SampledImages}, {"storageImages", l.StorageImages}, {"samplers", l.Samplers},
		{"image1D", l.Image1D}, {"image2D", l.Image2D}, {"image3D", l.Image3D}, {"imageCube", l.ImageCube}, {"imageLayers", l.ImageLayers},
		{"loopRounds", l.LoopRounds},
	}
}
