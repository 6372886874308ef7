package driver

import "testing"

type buffer struct{ name string }

func (*buffer) Release() {}

func TestResultOf(t *testing.T) {
	in, out := &buffer{"in"}, &buffer{"out"}
	for name, c := range map[string]struct {
		change func(run, read *Command)
		want   int
	}{
		"as it is":         {func(_, _ *Command) {}, 1},
		"a padded binding": {func(run, _ *Command) { run.Bindings[1].Size = 16 }, 1},
		"a plain read":     {func(_, read *Command) { read.Result = false }, -1},
		"another dispatch": {func(run, _ *Command) { run.Result = false }, -1},
		"another buffer":   {func(_, read *Command) { read.Src = &buffer{"other"} }, -1},
		"another start":    {func(run, _ *Command) { run.Bindings[1].Offset = BindAlign }, -1},
		"a longer read":    {func(_, read *Command) { read.Size = 12 }, -1},
		"a long binding":   {func(run, _ *Command) { run.Bindings[1].Size = MaxInline + 4 }, -1},
		"two bindings":     {func(run, _ *Command) { run.Bindings[0] = run.Bindings[1] }, -1},
		"further runs":     {func(run, _ *Command) { run.Again.Count = 1 }, -1},
	} {
		commands := []Command{
			{Op: OpDispatch, Bindings: []Binding{{Buffer: in, Size: 64}, {Buffer: out, Size: 8}}, Result: true},
			{Op: OpRead, Src: out, Size: 8, Result: true},
		}
		c.change(&commands[0], &commands[1])
		if got, last := ResultOf(commands, 0), ResultOf(commands, 1); got != c.want || last != -1 {
			t.Errorf("%s: got %d and %d, want %d and -1", name, got, last, c.want)
		}
	}
}
