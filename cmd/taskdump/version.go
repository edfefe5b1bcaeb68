package main

import (
	"cmp"
	"runtime/debug"
)

// release is set by the linker in a release build.
var release string

// version falls back on the tag or commit that the go command stamps into a build.
func version() string {
	built := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		built = info.Main.Version
	}
	return cmp.Or(release, built, "(devel)")
}
