package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tandem-gpu/tandem/cmd/tandem/internal/runner"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/datafile"
	"github.com/tandem-gpu/tandem/internal/shaders/number"
	"github.com/tandem-gpu/tandem/shaders/tree"
)

// This file reads the values of run's flags.

// given parses each NAME=VALUE of a flag. It adds to err, if that is nil.
func given[T any](cmd *cobra.Command, flag string, err *error, parse func(assignment) (T, error)) (list []runner.Given[T]) {
	form, _ := pflag.UnquoteUsage(cmd.Flag(flag))
	texts, _ := cmd.Flag(flag).Value.(pflag.SliceValue)
	all, failure := assignments(flag, form, texts.GetSlice())
	for _, a := range all {
		value, wrong := parse(a)
		list, failure = append(list, runner.Given[T]{Ref: runner.Ref{Name: a.name, Label: a.String()}, Value: value}), cmp.Or(failure, wrong)
	}
	*err = cmp.Or(*err, failure)
	return list
}

func parseList(a assignment) ([]string, error) { return strings.Split(a.value, ","), nil }

func parseCount(what string, least int) func(assignment) (int, error) {
	return func(a assignment) (int, error) {
		if n, err := strconv.Atoi(a.value); err == nil && n >= least {
			return n, nil
		}
		return 0, usagef("%v: give a number of %s, from %d", a, what, least)
	}
}

// parseFile takes FILE or FORMAT:FILE, for --in or --out.
func parseFile(a assignment) (runner.File, error) {
	f := runner.File{Path: a.value, Format: formatCalled(strings.TrimPrefix(filepath.Ext(a.value), "."))}
	if word, path, _ := strings.Cut(a.value, ":"); path != "" && formatCalled(word) != "" {
		f = runner.File{Path: path, Format: formatCalled(word)}
	}
	first, _, _ := strings.Cut(a.value, ",")
	switch _, notNumber := number.ParseLiteral(tree.Double, first); {
	case a.value == "-":
		f.Format, f.Printed = datafile.Text, true
	case f.Format == "" && a.flag == "in" && notNumber == nil:
		return f, usagef("%v: --in takes a file; give the values themselves as --set %s=%s", a, a.name, a.value)
	case f.Format == "":
		_, err := datafile.FormatOf(f.Path)
		return f, usagef("%v, or .png for an image; or put the format first, as in csv:%s", err, f.Path)
	case f.Format == runner.JPEG && a.flag == "out":
		return f, usagef("%v: JPEG would change the values; write .png", a)
	case f.IsPicture() && f.Path == "-" && a.flag == "in":
		return f, usagef("%v: a picture is not read from standard input; name a file", a)
	}
	return f, nil
}

func formatCalled(word string) datafile.Format {
	word = strings.ToLower(word)
	if format, err := datafile.FormatOf("." + word); err == nil && string(format) == word {
		return format
	}
	return map[string]datafile.Format{"png": runner.PNG, "jpg": runner.JPEG, "jpeg": runner.JPEG}[word]
}

// parseInputs reads --in, and the flags that say how to read each input.
func parseInputs(cmd *cobra.Command, decimals []string, err *error) []runner.Given[runner.Input] {
	inputs := given(cmd, "in", err, func(a assignment) (runner.Input, error) {
		f, err := parseFile(a)
		return runner.Input{File: f}, err
	})
	apply := func(ref runner.Ref, set func(*datafile.Options)) {
		found := false
		for i, in := range inputs {
			if in.Name == ref.Name {
				set(&inputs[i].Value.Options)
				found = true
			}
		}
		if !found {
			*err = cmp.Or(*err, usagef("%s: there is no --in %s=FILE", ref.Label, ref.Name))
		}
	}
	for _, g := range given(cmd, "columns", err, parseList) {
		apply(g.Ref, func(o *datafile.Options) { o.Columns = g.Value })
	}
	for _, g := range given(cmd, "skip-rows", err, parseCount("lines", 0)) {
		apply(g.Ref, func(o *datafile.Options) { o.SkipRows = g.Value })
	}
	var forAll rune
	for _, text := range decimals {
		word := text[strings.Index(text, "=")+1:]
		mark := map[string]rune{"point": '.', ".": '.', "comma": ',', ",": ','}[word]
		if name, _, named := strings.Cut(text, "="); mark == 0 {
			*err = cmp.Or(*err, usagef("--decimal takes point or comma, and got %q", word))
		} else if named {
			apply(runner.Ref{Name: name, Label: "--decimal " + text}, func(o *datafile.Options) { o.Decimal = mark })
		} else {
			forAll = mark
		}
	}
	for i := range inputs {
		in := &inputs[i].Value
		in.Options.Decimal = cmp.Or(in.Options.Decimal, forAll)
		if (in.IsPicture() || in.Format == datafile.Bin) && (in.Options.Columns != nil || in.Options.SkipRows > 0) {
			*err = cmp.Or(*err, usagef("%s: that file has no rows and columns, so leave out --columns and --skip-rows", inputs[i].Label))
		}
	}
	return inputs
}

// parseImage takes FORMAT:SIZE, or either alone.
func parseImage(a assignment) (shape runner.ImageShape, err error) {
	const maxSide = 1 << 19 // far past any device's limit; it keeps sizes from overflowing
	for part := range strings.SplitSeq(a.value, ":") {
		if size, ok := parseSize(part, 1); ok && slices.Max(size[:]) <= maxSide {
			shape.Size = size
		} else if strings.IndexAny(part, "0123456789-") == 0 {
			return shape, usagef("%v: give a size such as 640x480, each side from 1 to %d", a, maxSide)
		} else if shape.Format, err = parseFormat(a, part); err != nil {
			return shape, err
		}
	}
	return shape, nil
}

// parseSampler reads a filter and a wrap for each axis. The last wrap holds for the remaining axes.
func parseSampler(a assignment) (sampler compute.Sampler, err error) {
	filters := map[string]compute.Filter{"nearest": compute.Nearest, "linear": compute.Linear}
	wraps := map[string]compute.Wrap{"clamp": compute.ClampToEdge, "repeat": compute.Repeat, "mirror": compute.MirroredRepeat, "border": compute.ClampToBorder}
	axis := 0
	for word := range strings.SplitSeq(strings.ToLower(a.value), ",") {
		if filter, ok := filters[strings.TrimSpace(word)]; ok {
			sampler.Filter, filters = filter, nil // There can be only one.
		} else if wrap, ok := wraps[strings.TrimSpace(word)]; ok && axis < len(sampler.Wrap) {
			copy(sampler.Wrap[axis:], []compute.Wrap{wrap, wrap, wrap})
			axis++
		} else {
			return sampler, usagef("%v: give nearest or linear, and for up to three axes clamp, repeat, mirror or border, as in linear,repeat", a)
		}
	}
	return sampler, nil
}

// A launchFlag adds to the list that --n and --groups share, which keeps their order.
type launchFlag struct {
	list *[]compute.Grid
	grid func(x, y, z int) compute.Grid
}

func (launchFlag) String() string { return "" }

func (launchFlag) Type() string { return "X[,Y[,Z]]" }

func (f launchFlag) Set(text string) error {
	size, ok := parseSize(text, 0)
	if !ok {
		return usagef("give one to three counts, such as 1000 or 640,480")
	}
	*f.list = append(*f.list, f.grid(size[0], size[1], size[2]))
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
