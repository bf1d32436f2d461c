//go:build race

package rig

// The server is built as its tests are.
var buildFlags = []string{"-race"}
