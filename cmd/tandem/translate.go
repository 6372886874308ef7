package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/reflection"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
	"github.com/tandem-gpu/tandem/shaders/vulkan"
)

type translation struct {
	sourceFlags
	output, language     string
	reflect, noSubgroups bool
	noTypes              bool
	invocations          int
	images, constants    []string
}

// leastGroup is the fewest invocations that any device allows a workgroup, and deepestGroup the most along z that all do.
const leastGroup, deepestGroup = 128, 64

func translateCommand() *cobra.Command {
	var t translation
	cmd := &cobra.Command{
		Use:   "translate SHADER",
		Short: "Translate a GLSL compute shader to WGSL, SPIR-V or plain OpenGL 4.3 GLSL",
		Long: `Translate a GLSL compute shader, or standard input for "-". The WGSL keeps the
author's names, workgroup size and, where WebGPU allows, bindings. So does the
SPIR-V, which is for Vulkan 1.1 and later.

A written image that has no format is rgba32f (rgba32i, rgba32ui) unless --image
gives it one. --reflect writes JSON instead: the code, its bindings, the
offsets and defaults of uniforms, and the features and limits it needs.`,
		Example: echoShader + ` \
      tandem translate -
  tandem translate blur.comp -D RADIUS=4 -o blur.wgsl
  tandem translate blur.comp --to spirv -o blur.spv
  tandem translate blur.comp --image result=rgba8 --reflect -o blur.json`,
		Args: oneShader,
		RunE: func(cmd *cobra.Command, args []string) error { return t.run(cmd, args[0]) },
	}
	t.addTo(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&t.output, "output", "o", "", "write to this `file` instead of standard output")
	flags.StringVar(&t.language, "to", "wgsl", "the `language`: wgsl, spirv or glsl")
	flags.BoolVar(&t.reflect, "reflect", false, "write JSON that holds and describes the WGSL or SPIR-V")
	flags.StringArrayVar(&t.images, "image", nil, "give a format to an image that has none, as `NAME=FORMAT`")
	flags.StringArrayVar(&t.constants, "set", nil, "set a specialization constant, as `NAME=VALUE`")
	flags.BoolVar(&t.noSubgroups, "no-subgroups", false, "write code for a device without subgroups, which emulates them")
	flags.BoolVar(&t.noTypes, "no-types", false, "write code for a device with only 32-bit types, which emulates the others")
	flags.IntVar(&t.invocations, "max-group", 0, "write code for a device whose workgroups have at most `N` invocations")
	completeFlag(cmd, "to", "wgsl", "spirv", "glsl")
	return cmd
}

func (t *translation) run(cmd *cobra.Command, path string) error {
	switch {
	case !slices.Contains([]string{"wgsl", "spirv", "glsl"}, t.language):
		return usagef("--to takes wgsl, spirv or glsl, and got %q", t.language)
	case cmd.Flags().Changed("max-group") && t.invocations < leastGroup:
		return usagef("--max-group takes %d or more, which every device allows, and got %d", leastGroup, t.invocations)
	case t.reflect && t.language == "glsl":
		return usagef("--reflect describes WGSL or SPIR-V; leave out --to %s", t.language)
	case t.language == "spirv" && !t.reflect && (t.output == "" || t.output == "-") && isTerminal(cmd.OutOrStdout()):
		return usagef("SPIR-V is binary; write it to a file with -o, or pipe it to spirv-dis")
	}
	if err := spareShaders(t.output, path); err != nil {
		return err
	}
	program, err := t.parse(cmd, path)
	if err != nil {
		return err
	}
	printWarnings(cmd, program.Warnings)
	if err := program.Require(^program.Lacks | tree.FeatureSubgroups | shaders.EmulatedTypes); err != nil {
		return err
	}
	var code *shaders.Code
	switch t.language {
	case "glsl":
		code, err = program.GLSL(shaders.GLSLOptions{})
	case "spirv": // the code has what the shader asks for, as another compiler's would
		code, err = program.SPIRV(shaders.SPIRVOptions{Features: vulkan.All &^ vulkan.FloatControls, PushBytes: math.MaxInt32})
	default:
		code, err = program.WGSL(shaders.WGSLOptions{Features: tree.FeatureHalf | tree.FeatureSubgroups})
	}
	if err != nil {
		return err
	}
	printWarnings(cmd, code.Warnings)
	if t.reflect {
		return writeJSON(cmd, t.output, reflection.Of(program, code))
	}
	return writeOutput(cmd, t.output, code.Bytes())
}

func writeJSON(cmd *cobra.Command, path string, value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return writeOutput(cmd, path, text.Bytes())
}

func (t *translation) parse(cmd *cobra.Command, path string) (*shaders.Program, error) {
	options, err := t.options()
	if err != nil {
		return nil, err
	}
	constants, err := assignments("set", "NAME=VALUE", t.constants)
	if err != nil {
		return nil, err
	}
	images, err := assignments("image", "NAME=FORMAT", t.images)
	if err != nil {
		return nil, err
	}
	src, err := readSource(cmd, path)
	if err != nil {
		return nil, err
	}
	features := ^tree.Features(0)
	if options.Features = &features; t.noSubgroups {
		features &^= tree.FeatureSubgroups
	}
	if t.noTypes {
		features &^= shaders.EmulatedTypes | tree.FeatureInt64Atomics
	}
	if options.AnyMatrix = t.language == "spirv"; !options.AnyMatrix || t.noSubgroups {
		features &^= tree.FeatureCooperativeMatrix
	}
	options.Limits = shaders.Limits{Invocations: t.invocations, Size: [3]int{t.invocations, t.invocations, deepestGroup}}
	options.Constants = map[string]string{}
	for _, a := range constants {
		options.Constants[a.name] = a.value
	}
	program, err := shaders.Parse(src.name, src.text, options)
	if err != nil {
		return nil, err
	}
	formats := map[int]tree.Format{}
	for _, a := range images {
		if err := setFormat(formats, program, a); err != nil {
			return nil, err
		}
	}
	return program.Variant(shaders.VariantOptions{Formats: formats})
}

func setFormat(formats map[int]tree.Format, program *shaders.Program, a assignment) error {
	format, err := parseFormat(a, a.value)
	if err != nil {
		return err
	}
	var known []string
	for i, r := range program.Resources {
		if r.Kind != resource.Image {
			continue
		}
		if known = append(known, r.Name); !slices.Contains([]string{r.Name, r.Var.Name, r.Address()}, a.name) {
			continue
		}
		if r.Format != tree.NoFormat && r.Format != format.Format {
			return fmt.Errorf("%v: the shader declares it %s; leave out the flag", a, r.Format)
		}
		if format.Kind() != r.Type.Kind {
			return fmt.Errorf("%v: %v holds %v values, and this format %v; choose another", a, r.Type, r.Type.Kind, format.Kind())
		}
		formats[i] = format.Format
		return nil
	}
	return unknownName(a, "image", known)
}

// parseFormat takes GLSL's or WebGPU's name for an image format.
func parseFormat(a assignment, name string) (tree.FormatInfo, error) {
	var names []string
	for _, f := range tree.Formats() {
		if strings.EqualFold(name, string(f.Format)) || strings.EqualFold(name, f.WebGPU()) {
			return f, nil
		}
		names = append(names, string(f.Format))
	}
	return tree.FormatInfo{}, usagef("%v: %s is no image format; these are: %s", a, strconv.Quote(name), strings.Join(names, ", "))
}
