package compiler

import (
	"slices"
	"testing"
	"testing/synctest"
)

// synctest fails the test if a goroutine is left waiting.
func TestAStuckJobHoldsUpNoOtherAndCloseEndsTheThread(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var thread Thread
		defer thread.Close()
		release, ended := make(chan struct{}), make(chan int)
		thread.Go(func() { <-release; ended <- 1 })
		thread.Go(func() { ended <- 2 })
		order := []int{<-ended}
		close(release)
		order = append(order, <-ended)
		synctest.Wait()
		thread.Go(func() { ended <- 3 })
		if order = append(order, <-ended); !slices.Equal(order, []int{2, 1, 3}) {
			t.Errorf("the jobs ended in the order %v", order)
		}
	})
}
