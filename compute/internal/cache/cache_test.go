package cache

import "testing"

type program struct{ freed int }

func (p *program) Free() { p.freed++ }

func fresh(*program) bool { return true }

func TestOnlyProgramsLongIdleAreFreed(t *testing.T) {
	var c Cache[int, *program]
	all := make([]program, maxIdle+3)
	for key := range all {
		c.Add(key, &all[key])
	}
	c.Get(0, fresh) // a second user
	for key := range all {
		if c.Drop(key, &all[key]); key == 5 { // used again, and so idle for less long
			c.Get(1, fresh)
			c.Drop(1, &all[1])
		}
	}
	for key := range all {
		p, ok := c.Get(key, fresh)
		if gone := key == 2 || key == 3; ok == gone || gone != (all[key].freed == 1) || ok && p != &all[key] {
			t.Errorf("program %d: cached %v, freed %d times", key, ok, all[key].freed)
		}
	}
}

func TestAStaleProgramLeavesItsSuccessorInPlace(t *testing.T) {
	var c Cache[int, *program]
	stale, next := new(program), new(program)
	c.Add(0, stale)
	if _, ok := c.Get(0, func(*program) bool { return false }); ok {
		t.Error("a stale program was served")
	}
	c.Add(0, next)
	c.Drop(0, stale)
	for key := 1; key <= maxIdle; key++ {
		p := new(program)
		c.Add(key, p)
		c.Drop(key, p)
	}
	if p, _ := c.Get(0, fresh); p != next || stale.freed != 1 {
		t.Errorf("the stale program was freed %d times, and the cache has %p for %p", stale.freed, p, next)
	}
	c.Forget()
	c.Add(0, next)
	if _, ok := c.Get(0, fresh); ok {
		t.Error("the cache of a closed device took a program")
	}
}
