package main

import (
	"context"
	"io/fs"
	"slices"
	"syscall/js"
	"testing/fstest"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/reflection"
	"github.com/tandem-gpu/tandem/shaders/resource"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// library receives the module's own functions.
type library struct{}

func (library) prepare(method string, args js.Value) (*queue, job) {
	if method == "open" {
		return nil, open(args)
	}
	s, formats := readShader(args), texts(args.Get("formats"))
	return nil, func() (any, error) { return s.translate(formats) }
}

// A shader is source text and the options that translate and compile share.
type shader struct {
	name, source string
	shaders.Options
}

func readShader(args js.Value) shader {
	if args.Get("source").Type() != js.TypeString {
		panic(invalid("a shader's source must be a string, and is %s", asText(args.Get("source"))))
	}
	return shader{textOr(args.Get("name"), "shader"), args.Get("source").String(), shaders.Options{
		Defines: texts(args.Get("defines")), Constants: texts(args.Get("constants")),
		Entry: textOr(args.Get("entry"), "main"), FS: includes(args.Get("includes")),
	}}
}

func includes(v js.Value) fs.FS {
	files := fstest.MapFS{}
	for name, text := range texts(v) {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

func (s shader) translate(formats map[string]string) (any, error) {
	s.Features = new(^tree.FeatureCooperativeMatrix)
	program, err := shaders.Parse(s.name, s.source, s.Options)
	if err != nil {
		return nil, err
	}
	byIndex := map[int]tree.Format{}
	for name, word := range formats {
		format := formatNamed(word)
		i := slices.IndexFunc(program.Resources, func(r resource.Resource) bool { return r.Name == name })
		if i < 0 || program.Resources[i].Kind != resource.Image || program.Resources[i].Format != tree.NoFormat {
			return nil, invalid("%s has no image %q that lacks a format; leave it out of the formats", s.name, name)
		}
		if image := program.Resources[i].Type; image.Kind != format.Kind() {
			return nil, invalid("the %v %s cannot hold the %v values of %s; choose another format", image, name, format.Kind(), word)
		}
		byIndex[i] = format.Format
	}
	variant, err := program.Variant(shaders.VariantOptions{Formats: byIndex})
	if err != nil {
		return nil, err
	}
	code, err := variant.WGSL(shaders.WGSLOptions{Features: tree.FeatureHalf | tree.FeatureSubgroups})
	if err != nil {
		return nil, err
	}
	described, err := viaJSON(reflection.Of(variant, code))
	if err == nil {
		described.Set("warnings", describeDiagnostics(slices.Concat(program.Warnings, code.Warnings)))
	}
	return described, err
}

func (s shader) compile(d *device) (any, error) {
	options := []compute.CompileOption{compute.Name(s.name), compute.Entry(s.Entry), compute.IncludeFS(s.FS)}
	for name, value := range s.Defines {
		options = append(options, compute.Define(name, value))
	}
	for name, value := range s.Constants {
		options = append(options, compute.Constant(name, value))
	}
	k, err := d.Compile(context.Background(), s.source, options...)
	if err != nil {
		return nil, err
	}
	size := k.GroupSize()
	return publish(&kernel{k, d}, object{
		"groupSize": []any{size[0], size[1], size[2]}, "warnings": describeDiagnostics(k.Warnings()),
	}), nil
}
