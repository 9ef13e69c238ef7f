// Package soak holds nothing but tests: a deterministic simulation of the promise
// that no goal is left behind.
//
// A seed picks a tree, its inputs and a run of faults. The real executor and its guardians play them over
// the in-memory bus on virtual time, against model servers that share no code with them. A judge
// watches the servers, the wire and the disk, and sees nothing of the ledger.
//
//	go test ./internal/soak                              two thousand seeds
//	make soak                                            300,000
//	go test ./internal/soak -run TestSoak -v -seed 1234  one, with its transcript
package soak
