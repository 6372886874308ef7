// Kmeans clusters the rows of a table by two of its columns, and checks in plain Go
// that the clustering is stable.
//
//	go run ./examples/kmeans -k 3 -columns x,y examples/kmeans/testdata/points.csv
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"strings"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/compute"
	"github.com/tandem-gpu/tandem/datafile"
)

//go:embed kmeans.comp
var source string

type point struct{ X, Y float32 }

func (p point) distance(q point) float64 { return math.Hypot(float64(p.X-q.X), float64(p.Y-q.Y)) }

func main() {
	log.SetFlags(0)
	k, columns := flag.Int("k", 3, "how many clusters"), flag.String("columns", "x,y", "the two columns, by name or number")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: kmeans [-k N] [-columns A,B] TABLE.csv")
	}
	if err := run(context.Background(), flag.Arg(0), strings.Split(*columns, ","), *k); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path string, columns []string, k int) error {
	points, err := datafile.Load[point](path, &datafile.Options{Columns: columns})
	if err != nil {
		return err
	}
	for i, p := range points {
		if !(p.distance(point{}) < 1e18) { // the shader squares distances in float32
			return fmt.Errorf("%s: point %d is (%g, %g); remove NaNs and infinities, and keep numbers below 1e18", path, i+1, p.X, p.Y)
		}
	}
	if k < 1 || k > len(points) {
		return fmt.Errorf("-k must be from 1 to %d, the number of rows", len(points))
	}
	dev, err := compute.Open(ctx)
	if err != nil {
		return err
	}
	defer dev.Close()
	centres, labels, err := cluster(ctx, dev, points, k)
	if err != nil {
		return err
	}
	if err := check(points, centres, labels); err != nil {
		return err
	}
	sizes := make([]int, k)
	for _, label := range labels {
		sizes[label]++
	}
	for i, c := range centres {
		fmt.Printf("%d points around (%g, %g)\n", sizes[i], c.X, c.Y)
	}
	return nil
}

// spreadOut picks the first point, then again and again the one farthest from those picked.
func spreadOut(points []point, k int) []point {
	centres, nearest := []point{points[0]}, make([]float64, len(points))
	for len(centres) < k {
		far := 0
		for i, p := range points {
			if d := p.distance(centres[len(centres)-1]); len(centres) == 1 || d < nearest[i] {
				nearest[i] = d
			}
			if nearest[i] > nearest[far] {
				far = i
			}
		}
		centres = append(centres, points[far])
	}
	return centres
}

func cluster(ctx context.Context, dev *compute.Device, data []point, k int) ([]point, []int32, error) {
	assign, err1 := dev.Compile(ctx, source, compute.Name("kmeans.comp"), compute.Entry("assign"))
	update, err2 := dev.Compile(ctx, source, compute.Name("kmeans.comp"), compute.Entry("update"))
	points, err3 := compute.Upload(dev, data)
	centres, err4 := compute.Upload(dev, spreadOut(data, k))
	labels, err5 := compute.Alloc[int32](dev, len(data))
	moved, err6 := compute.Alloc[uint32](dev, 1)
	defer points.Close()
	defer centres.Close()
	defer labels.Close()
	defer moved.Close()
	if err := errors.Join(err1, err2, err3, err4, err5, err6, labels.Fill(-1)); err != nil {
		return nil, nil, err
	}
	args := compute.Args{"points": points, "centres": centres, "labels": labels, "moved": moved}
	const maxRounds = 1000
	for round, count := 0, []uint32{1}; count[0] > 0; round++ {
		if round == maxRounds {
			return nil, nil, fmt.Errorf("the clusters had not settled after %d rounds", round)
		}
		if err := errors.Join(moved.Fill(0), assign.Run(len(data), args), update.RunGroups(k, 1, 1, args), moved.Read(ctx, 0, count)); err != nil {
			return nil, nil, err
		}
	}
	found, err1 := centres.Download(ctx)
	joined, err2 := labels.Download(ctx)
	return found, joined, errors.Join(err1, err2)
}

// check wants each point at its nearest centre, and each centre at its points' mean.
func check(points, centres []point, labels []int32) error {
	offsets, slack := make([]complex128, len(centres)), make([]float64, len(centres))
	for i, p := range points {
		own := centres[labels[i]]
		rounding := 1e-4 * (p.distance(point{}) + own.distance(point{}))
		offsets[labels[i]] += complex(float64(p.X-own.X), float64(p.Y-own.Y))
		slack[labels[i]] += rounding
		for _, c := range centres {
			if p.distance(c) < p.distance(own)-rounding {
				return fmt.Errorf("%v is nearer to %v than to its centre %v", p, c, own)
			}
		}
	}
	for i, offset := range offsets {
		if !(math.Hypot(real(offset), imag(offset)) <= slack[i]) {
			return fmt.Errorf("%v is not the mean of its points", centres[i])
		}
	}
	return nil
}
