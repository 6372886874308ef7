package lir

import "slices"

// Resumes guesses, for each Yield by its index, after which Yields the next frame is likely to go on.
// Frames tend to run the same stretch of code one after another, so those are the ones that may have
// led here. A target can test for them, as a direct jump takes half the time of one through memory.
func (p *Program) Resumes() map[int][]int {
	const most = 3
	lastBefore := make([]int, p.Labels) // the Yield before the last jump back to each label, plus one
	marked, last := make([]bool, p.Labels), 0
	for i := range p.Code {
		switch in := &p.Code[i]; in.Op {
		case Mark:
			marked[in.Target] = true
		case Yield:
			last = i + 1
		case Branch, Again:
			if marked[in.Target] && !in.Cold {
				lastBefore[in.Target] = last
			}
		}
	}
	resumes := map[int][]int{}
	var guesses []int // the likeliest first
	for i := range p.Code {
		switch in := &p.Code[i]; {
		case in.Op == Mark && lastBefore[in.Target] > i:
			guesses = slices.Insert(guesses, 0, lastBefore[in.Target]-1)
		case in.Op == Yield:
			resumes[i], guesses = guesses[:min(len(guesses), most)], []int{i}
		}
	}
	return resumes
}
