package main

import (
	"errors"
	"fmt"

	"github.com/tandem-gpu/tandem/cmd/tandem/internal/runner"
	"github.com/tandem-gpu/tandem/internal/remedy"
)

// worded returns an error's message, with its remedy in terms of flags.
func worded(err error) string {
	start, r := remedy.Split(err)
	input, _ := errors.AsType[runner.InputError](err)
	switch r := r.(type) {
	case remedy.WholeGroups:
		return start + fmt.Sprintf("use --groups %d,%d,%d and guard against the extra ones in the shader", r.Groups[0], r.Groups[1], r.Groups[2])
	case remedy.ShowBrowserLog:
		return start + "--browser-log prints its messages"
	case remedy.GiveArguments:
		return start + "give a uniform with --set NAME=VALUE"
	case remedy.ClampToEdge:
		return start + "use clamp in --sampler, and test the coordinate in the shader"
	case remedy.NearestFilter:
		return start + "use nearest in --sampler"
	case remedy.ChooseColumns:
		if r.ByNumber {
			return start + fmt.Sprintf("choose columns by number (--columns %s=1,2,...)", input.Name)
		}
		start += fmt.Sprintf("choose the columns (--columns %s=A,B,...)", input.Name)
		if r.OrSkip {
			start += fmt.Sprintf(", or skip rows that are not data (--skip-rows %s=N)", input.Name)
		}
		return start
	case remedy.SkipRows:
		return start + fmt.Sprintf("skip rows (--skip-rows %s=N)", input.Name)
	case remedy.DecimalMark:
		return start + "say which the decimal mark is (--decimal point or --decimal comma)"
	case runner.FillBuffer:
		return start + fmt.Sprintf("add --in %s=FILE or --zero %[1]s=COUNT", r.Name)
	case runner.ShapeImage:
		return start + shapeImage(r)
	case runner.GiveValue:
		return start + "give a uniform with --set or --in, and a sampler with --sampler"
	case runner.WaitLonger:
		return start + "raise --trace-timeout if it is only slow, or leave out --trace"
	case runner.Investigate:
		return start + "--check finds races and stray accesses, and --tolerance lets floats differ more"
	}
	return err.Error()
}

func shapeImage(r runner.ShapeImage) string {
	if r.HasInput {
		return fmt.Sprintf("add --image %s=FORMAT:WxH", r.Name)
	}
	text, shape := fmt.Sprintf("add --in %s=FILE or --image %[1]s=FORMAT:WxH", r.Name), r.Lacks.SizeText()
	if r.Lacks.Format.Channels > 0 {
		shape = fmt.Sprintf("%s:%s", r.Lacks.Format.Format, shape)
	}
	if r.Like != "" {
		text += fmt.Sprintf(" (--image %s=%s makes it like %s)", r.Name, shape, r.Like)
	}
	return text
}
