package differential

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/shaders"
	"github.com/tandem-gpu/tandem/shaders/diag"
)

// executor runs one workgroup of a shader on buffer blocks, by binding, which it updates.
type executor func(source string, buffers [][]byte) error

func setting(t *testing.T, name string, fallback uint64) uint64 {
	text := os.Getenv(name)
	if text == "" {
		return fallback
	}
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return n
}

// batches yields the seeds to try, size at a time.
func batches(t *testing.T, count uint64, size int) iter.Seq[[]uint64] {
	first, seeds := setting(t, "TANDEM_SEED", 0), make([]uint64, setting(t, "TANDEM_PROGRAMS", count))
	for i := range seeds {
		seeds[i] = first + uint64(i)
	}
	return slices.Chunk(seeds, size)
}

// perShader is how many programs share a shader: the cheapest for llvmpipe, whose compile time is most of these tests'.
const perShader = 4

// traces runs a shader and returns what its programs leave in outputs, heap and counts.
func traces(run executor, source string) ([]byte, error) {
	const scratchBytes = 1 << 16
	inputs := make([]byte, 4*inputWords)
	_, _ = rand.NewChaCha8([32]byte{}).Read(inputs) // it never fails
	outputs, heap, counts := make([]byte, 4*manyLanes*perShader), slices.Repeat(inputs, 2)[:heapBytes], slices.Clone(inputs[:countsBytes])
	err := run(source, [][]byte{inputs, outputs, make([]byte, scratchBytes), heap, counts, slices.Clone(inputs[:tableBytes])})
	return slices.Concat(outputs, heap, counts), err
}

var (
	errDiffer    = errors.New("the results differ")
	errReference = errors.New("the reference refuses the program")
)

// compare runs a shader on both executors, and returns how they disagree.
func compare(want, got executor, source string) error {
	expected, err := traces(want, source)
	if err != nil {
		return fmt.Errorf("%w: %w", errReference, err)
	}
	return check(got, expected, source)
}

func check(run executor, expected []byte, source string) error {
	actual, err := traces(run, source)
	if err != nil {
		return err
	}
	for at := 0; at < len(actual); at += 4 * fewLanes {
		end := min(at+4*fewLanes, len(actual))
		if got, want := actual[at:end], expected[at:end]; !bytes.Equal(got, want) {
			return fmt.Errorf("%w from word %d of outputs, heap and counts:\n got %x\nwant %x", errDiffer, at/4, got, want)
		}
	}
	return nil
}

// explain returns the shortest shader that it can find, in TANDEM_REDUCE seconds, which fails as source does.
func explain(t *testing.T, want, got executor, source string) string {
	first := compare(want, got, source)
	if first == nil {
		return source // the failure comes and goes
	}
	start := time.Now()
	known, _ := findBugs(t, source, time.Minute)
	patience := 100*time.Millisecond + 5*time.Since(start)
	trial := func(source string) verdict {
		if _, err := shaders.Parse("trial", source, shaders.Options{}); err != nil {
			return invalid
		}
		// A loop that no longer ends must not reach a GPU, and a new race would explain nothing.
		if bugs, ended := findBugs(t, source, patience); !ended || slices.ContainsFunc(bugs, func(b diag.Bug) bool { return !slices.Contains(known, b) }) {
			return invalid
		}
		if err := compare(want, got, source); err == nil || errors.Is(err, errReference) || errors.Is(err, errDiffer) != errors.Is(first, errDiffer) {
			return passes
		}
		return fails
	}
	limit := time.Duration(setting(t, "TANDEM_REDUCE", 60)) * time.Second
	return reduce(source, trial, func() bool { return time.Since(start) > limit })
}

// findBugs returns what the checked CPU device finds in a shader, if that ends in time.
func findBugs(t *testing.T, source string, patience time.Duration) (bugs []diag.Bug, ended bool) {
	dev, err := compute.Open(t.Context(), compute.Select("cpu:check"))
	if err != nil {
		t.Fatal(err)
	}
	defer dev.Close()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	_, err = traces(func(source string, buffers [][]byte) error { return execute(ctx, dev, source, buffers) }, source)
	var findings compute.Findings
	ended = err == nil || errors.As(err, &findings)
	for _, f := range findings {
		bugs = append(bugs, f.Bug)
	}
	return bugs, ended
}
