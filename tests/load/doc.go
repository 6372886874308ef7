// Package load tests devices under sustained and concurrent use. TANDEM_LONG=1
// selects the long forms, and TANDEM_SEED another sequence of random calls.
package load
