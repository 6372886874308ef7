//go:build unix

package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tandem-gpu/tandem/internal/prereq"
)

// The scripts run in a copy, where every step but the report is a stand-in that prints a line.
func TestMissingSuitesAreNamedOnTheLastLines(t *testing.T) {
	prereq.Tool(t, "make")
	const step = "#!/bin/sh\necho a step\n"
	dir := filepath.Join(t.TempDir(), "tandem")
	for name, text := range map[string]string{
		"Makefile": readFile(t, root+"/Makefile"), ".ci/run": readFile(t, root+"/.ci/run"),
		"scripts/missing-suites.sh": readFile(t, root+"/scripts/missing-suites.sh"),
		"scripts/packages.sh":       step, "bin/make": step + "exit $STATUS\n", "bin/golangci-lint": step, "bin/micromamba": step,
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		shared, apps, status, micromamba string
		missing                          []string
	}{
		{"", "", "0", "", []string{"piglit", "SPIRV-Cross", "applications", "ggml"}},
		{"there", "", "0", "", []string{"applications", "ggml"}},
		{"there", "", "1", "", []string{"applications", "ggml"}},
		{"there", "there", "0", "", nil},
		{"there", "there", "0", "no-such-program", nil},
	} {
		for _, line := range [][]string{{"make", "-s", "test", "MAKE=bin/make"}, {dir + "/.ci/run"}} {
			if c.micromamba != "" && line[0] != "make" {
				c.missing = []string{"current Mesa"}
			}
			var out strings.Builder
			cmd := exec.Command(line[0], line[1:]...)
			cmd.Dir, cmd.Stdout = dir, &out
			cmd.Env = []string{"CI=true", "PATH=" + dir + "/bin:" + os.Getenv("PATH"), "TANDEM_SHARED=" + c.shared, "TANDEM_APPS=" + c.apps, "TANDEM_GGML=" + c.apps, "STATUS=" + c.status, "MICROMAMBA=" + c.micromamba}
			err := cmd.Run()
			lines := strings.Split(strings.TrimSpace(out.String()), "\n")
			last := lines[max(len(lines)-len(c.missing), 0):]
			if (err == nil) != (c.status == "0") || strings.Count(out.String(), "NOT TESTED") != len(c.missing) || !slices.EqualFunc(last, c.missing, strings.Contains) {
				t.Errorf("%s with %+v: %v\n%s", line, c, err, &out)
			}
		}
	}
}
