// Package compiler keeps a device's calls of its driver's compiler on one thread of the system.
//
// glibc gives each thread a heap, and keeps what is freed there for that heap. On whichever
// thread Go picked, pipelines would grow every heap to the size of them all.
package compiler

import "runtime"

// Thread starts with its first job. The zero value is ready, and is not for concurrent use.
type Thread struct {
	jobs chan func()
}

// Go starts job on the thread, or on any other while that is busy.
func (t *Thread) Go(job func()) {
	if t.jobs == nil {
		t.jobs = make(chan func())
		go func(jobs <-chan func()) {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			for ; job != nil; job = <-jobs {
				job()
			}
		}(t.jobs)
		return
	}
	select {
	case t.jobs <- job:
	default:
		go job()
	}
}

// Close frees the thread once its job has ended. It does not wait.
func (t *Thread) Close() {
	if t.jobs != nil {
		close(t.jobs)
		t.jobs = nil
	}
}
