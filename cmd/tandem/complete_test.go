package main

import (
	"errors"
	"os"
	"strings"
	"testing"
)

const shaderToComplete = `#version 450
layout(local_size_x = 1) in;
layout(constant_id = 0) const int LEVELS = 1;
buffer Source { float source[]; };
buffer Sums { float values[]; } sums;
buffer Idle { float idle[]; };
uniform Params { float gain; } params;
uniform float bias;
uniform sampler2D photo;
void step() { sums.values[0] = source[0] * params.gain + bias + texture(photo, vec2(SCALE)).r; }
`

func TestCompletion(t *testing.T) {
	wantPhrases(t, tandem(t, "completion", "bash").succeeds(t), "__start_tandem")
	wantPhrases(t, tandem(t, "__complete", "wasm").stdout, "wasm-exec")
	wantPhrases(t, tandem(t, "__complete", "bench", "--device", "").stdout, "cpu:0", "cpu:check")

	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("a.comp", []byte(shaderToComplete), 0o600), os.Mkdir("data", 0o700), os.WriteFile("data/x.npy", nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	// After the words comes cobra's directive: 4 is no files, 6 no space either, and 16 folders.
	const run = "run a.comp -DSCALE=1 --entry step "
	for line, want := range map[string]string{
		run + "--in ":                    "source= sums= photo= :6",
		run + "--zero su":                "sums= :6",
		run + "--set ":                   "params.gain= bias= LEVELS= :6",
		run + "--in source=d":            "source=data/ :6",
		run + "--out sums=data/":         "sums=data/x.npy :4",
		run + "--image photo=rgba32f":    "photo=rgba32f :4",
		run + "--sampler photo=linear,r": "photo=linear,repeat :4",
		run + "--swap source,s":          "source,sums :4",
		"run a.comp --in ":               ":4", // it does not compile so
		"run - --in ":                    ":4",
		"serve --port ":                  ":4",
		"doctor ":                        ":4",
		"build -o ":                      ":16",
		"translate a.comp -o ":           ":0",
	} {
		printed := tandem(t, strings.Split("__complete "+line, " ")...).stdout
		if got := strings.Join(strings.Fields(printed), " "); got != want {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}
