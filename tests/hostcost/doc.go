// Package hostcost measures what a call costs the host, on a GPU that does nothing. On short
// work that is all the time that a real one takes.
//
//	go test -run '^$' -bench . ./tests/hostcost
package hostcost
