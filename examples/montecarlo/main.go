// Montecarlo prices a European call option by simulation, with the paths shared
// among all the devices there are, and checks the price against Black and Scholes.
//
//	go run ./examples/montecarlo -paths 20000000
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"math"
	"os"

	_ "github.com/tandem-gpu/tandem/backend_cpu"
	_ "github.com/tandem-gpu/tandem/backend_wgpu"
	"github.com/tandem-gpu/tandem/compute"
)

//go:embed paths.comp
var source string

type option struct{ Spot, Strike, Rate, Volatility, Years float64 }

var call = option{Spot: 42, Strike: 40, Rate: 0.1, Volatility: 0.2, Years: 0.5}

func main() {
	log.SetFlags(0)
	paths := flag.Int("paths", 20_000_000, "how many paths, from 1,000 to 200 million")
	if flag.Parse(); flag.NArg() > 0 || *paths < 1000 || *paths > 200_000_000 {
		log.Fatal("usage: montecarlo [-paths 1000..200000000]")
	}
	if err := run(context.Background(), *paths); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, paths int) error {
	found, err := compute.Devices(ctx, compute.Select(os.Getenv("TANDEM_DEVICE")))
	if err != nil {
		return err
	}
	devices := make([]*compute.Device, len(found))
	for i, info := range found {
		if devices[i], err = compute.Open(ctx, compute.Select(info.Selector())); err != nil {
			return err
		}
		defer devices[i].Close()
	}
	price, shares, err := simulate(ctx, devices, call, paths)
	if err != nil {
		return err
	}
	for i, dev := range devices {
		fmt.Printf("%10d paths on %v\n", shares[i], dev)
	}
	fmt.Printf("simulated %.4f, exact %.4f\n", price, call.exact())
	return call.check(price, paths)
}

// simulate returns the price, and how many paths each device took.
func simulate(ctx context.Context, devices []*compute.Device, o option, paths int) (price float64, shares []int, err error) {
	sums := make([]float64, len(devices))
	shares = make([]int, len(devices))
	err = compute.Share(ctx, devices, paths, func(ctx context.Context, device, from, to int) error {
		for ; from < to; from += maxPaths {
			n := min(to-from, maxPaths)
			sum, err := sumOfPayoffs(ctx, devices[device], o, from, n)
			if err != nil {
				return err
			}
			sums[device], shares[device] = sums[device]+sum, shares[device]+n
		}
		return nil
	})
	for _, sum := range sums {
		price += math.Exp(-o.Rate*o.Years) * sum / float64(paths)
	}
	return price, shares, err
}

// maxPaths keeps a buffer within what every device can bind.
const maxPaths = 1 << 24

func sumOfPayoffs(ctx context.Context, dev *compute.Device, o option, first, n int) (sum float64, err error) {
	k, err := dev.Compile(ctx, source, compute.Name("paths.comp")) // cached after the first time
	if err != nil {
		return 0, err
	}
	payoffs, err := compute.Alloc[float32](dev, n)
	if err != nil {
		return 0, err
	}
	defer payoffs.Close()
	if err := k.Run(n, compute.Args{"payoffs": payoffs, "option": o, "first": first}); err != nil {
		return 0, err
	}
	values, err := payoffs.Download(ctx)
	for _, v := range values {
		sum += float64(v)
	}
	return sum, err
}

// exact is the formula of Black and Scholes.
func (o option) exact() float64 {
	normal := func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
	spread := o.Volatility * math.Sqrt(o.Years)
	d := (math.Log(o.Spot/o.Strike)+o.Rate*o.Years)/spread + spread/2
	return o.Spot*normal(d) - o.Strike*math.Exp(-o.Rate*o.Years)*normal(d-spread)
}

// check allows three standard errors, taking a payoff to vary as much as the price does.
func (o option) check(price float64, paths int) error {
	if allowed := 3 * o.Spot * o.Volatility * math.Sqrt(o.Years/float64(paths)); !(math.Abs(price-o.exact()) <= allowed) {
		return fmt.Errorf("the price %g is more than %g from %g", price, allowed, o.exact())
	}
	return nil
}
