package main

import (
	"bytes"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/cmd/tandem/internal/runner"
	"github.com/tandem-gpu/tandem/compute"
)

func compileCommand() *cobra.Command {
	var (
		flags            sourceFlags
		output, selector string
		settings         []string
	)
	cmd := &cobra.Command{
		Use:   "compile SHADER -o FILE",
		Short: "Save a compiled kernel as one file",
		Long: `Compile a shader on a device and save it with its includes, its options and the driver's
binary. "tandem run" and Device.Load take the file on any backend.`,
		Example: "  tandem compile blur.comp -D RADIUS=4 -o blur.tandem",
		Args:    oneShader,
	}
	flags.addTo(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "the `file` to write")
	cmd.Flags().StringVar(&selector, "device", "", "the device to compile on, by `selector`")
	cmd.Flags().StringArrayVar(&settings, "set", nil, "set a specialization constant, as `NAME=VALUE`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if output == "" {
			return usagef("give the file to write with -o")
		}
		if err := spareShaders(output, args...); err != nil {
			return err
		}
		options, err := flags.options()
		if err != nil {
			return err
		}
		constants, err := assignments("set", "NAME=VALUE", settings)
		if err != nil {
			return err
		}
		src, err := readSource(cmd, args[0])
		if err != nil {
			return err
		}
		options.Constants = map[string]string{}
		for _, a := range constants {
			options.Constants[a.name] = a.value
		}
		return saveKernel(cmd, runner.Shader{Name: src.name, Text: src.text, Options: options}, selector, output)
	}
	return cmd
}

func saveKernel(cmd *cobra.Command, s runner.Shader, selector, output string) error {
	device, err := compute.Open(cmd.Context(), compute.Select(selector))
	if err != nil {
		return err
	}
	defer device.Close()
	kernel, err := s.Compile(cmd.Context(), device)
	if err != nil {
		return err
	}
	printWarnings(cmd, kernel.Warnings())
	var saved bytes.Buffer
	if err := kernel.Save(&saved); err != nil {
		return err
	}
	return writeOutput(cmd, output, saved.Bytes())
}
