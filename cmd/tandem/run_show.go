package main

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tandem-gpu/tandem/cmd/tandem/internal/runner"
	"github.com/tandem-gpu/tandem/window"
)

var colorMaps = map[string]window.ColorMap{"viridis": window.Viridis, "inferno": window.Inferno, "coolwarm": window.CoolWarm, "gray": window.Gray}

// parseShow reads the values of --show, NAME[=WORD,...].
func parseShow(texts []string) (*runner.Given[runner.Look], error) {
	if len(texts) == 0 {
		return nil, nil
	}
	name, words, _ := strings.Cut(texts[0], "=")
	if len(texts) > 1 || strings.TrimSpace(name) == "" {
		return nil, usagef("give --show once, with the name of a buffer or an image")
	}
	show := &runner.Given[runner.Look]{Ref: runner.Ref{Name: strings.TrimSpace(name), Label: "--show " + texts[0]}}
	look := &show.Value
	for _, word := range strings.FieldsFunc(words, func(r rune) bool { return r == ',' || r == ' ' }) {
		lower, ends := strings.ToLower(word), parseEnds(word)
		switch size, isSize := parseSize(word, 1); {
		case lower == "points":
			look.Points = true
		case lower == "grid":
			look.Grid = true
		case lower == "rgb":
			look.RGB = true
		case colorMaps[lower] != nil:
			look.Colors = colorMaps[lower]
		case strings.HasPrefix(lower, "by:") && lower != "by:":
			look.By = word[len("by:"):]
		case isSize && size[2] == 1 && size[0] <= math.MaxInt32 && look.Width == 0:
			if look.Width = size[0]; strings.Contains(lower, "x") {
				look.Height = size[1]
			}
		case len(ends) == 2:
			look.Min, look.Max = ends[0], ends[1]
		case len(ends) == 4:
			look.Bounds = window.Bounds{Left: ends[0], Right: ends[1], Bottom: ends[2], Top: ends[3]}
		default:
			return nil, usagef("%s: %q is none of points, grid, rgb, a size such as 640x480, a range such as 0:1, "+
				"bounds such as -1:1:-1:1, by:NAME, viridis, inferno, coolwarm and gray", show.Label, word)
		}
	}
	if look.RGB && (look.Colors != nil || look.Min != look.Max) {
		return nil, usagef("%s: rgb takes the place of a colour map and its range; give one or the other", show.Label)
	}
	return show, nil
}

// parseEnds reads pairs of different finite numbers between colons, or returns nil.
func parseEnds(text string) (ends []float64) {
	for i, part := range strings.Split(text, ":") {
		x, err := strconv.ParseFloat(part, 32)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) || i%2 == 1 && x == ends[i-1] {
			return nil
		}
		ends = append(ends, x)
	}
	return ends
}

func completeShow(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if at := strings.LastIndexAny(typed, "=,"); at >= 0 {
		return offer(typed, typed[:at+1], append(slices.Sorted(maps.Keys(colorMaps)), "points", "grid", "rgb"), "")
	}
	return offer(typed, "", namesIn(cmd, args, dataNames), "")
}
