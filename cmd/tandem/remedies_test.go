package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestRemediesNameFlags(t *testing.T) {
	inFolder(t, "s.comp", saxpyShader, "group.comp", shader("", "barrier();"), "pair.comp", shader("buffer B { vec2 p[]; };", "p[i] *= 2.0;"),
		"two.csv", "a,b\n1.5,2\n", "twins.csv", "x,X\n1,2\n", "three.csv", "1,2,3\n", "pandas.csv", "0,1\n0.5,1.5\n")
	run(t, "group.comp --n 3").fails(t, 1, "use --groups 2,1,1 and guard")
	run(t, doubling+"--in x=two.csv").fails(t, 1, "choose the columns (--columns x=A,B,...)")
	run(t, doubling+"--in X=twins.csv").fails(t, 1, "(--columns X=1,2,...)")
	run(t, "pair.comp --n 1 --in p=three.csv").fails(t, 1, "(--columns p=A,B,...)", "(--skip-rows p=N)")
	run(t, "pair.comp --n 1 --in p=pandas.csv").fails(t, 0, "warning: pandas.csv: row 1", "(--skip-rows p=N)")
}

func TestACellIsNeverTakenForARemedy(t *testing.T) {
	for _, cell := range []string{"skip rows", "choose the columns", "which the decimal mark is", "no value for"} {
		inFolder(t, "s.comp", saxpyShader, "x.csv", "x\n1\n"+cell+"\n")
		got := run(t, doubling+"--in x=x.csv")
		if got.fails(t, 1, `"`+cell+`" under "x" is not a number`); strings.Contains(got.stderr, "--") {
			t.Errorf("a flag is named in %s", got.stderr)
		}
	}
}

func TestNoLibraryNamesAFlag(t *testing.T) {
	var names []string
	for _, cmd := range newRoot().Commands() {
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	}
	flag := regexp.MustCompile(`--(` + strings.Join(names, "|") + `)[^\w-]`)
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "testdata") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil || file.Name.Name == "main" {
			return err
		}
		for node := range ast.Preorder(file) {
			if text, ok := node.(*ast.BasicLit); ok && flag.MatchString(text.Value) {
				t.Errorf("%s has %s", path, text.Value)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
