package inspect

import (
	"runtime/debug"
	"testing"
)

func TestTheBuildNamesItsRelease(t *testing.T) {
	const commit = "build\tvcs.revision=0123456789abcdef0123456789abcdef01234567\n"
	for text, want := range map[string]string{
		"mod\tshop\tv1.4.2\t\n" + commit:                                                       "v1.4.2",
		"mod\tshop\tv0.0.0-20270103140506-0123456789ab\t\n" + commit:                           "0123456789ab",
		"mod\tshop\t(devel)\t\n" + commit + "build\tvcs.modified=true\n":                       "0123456789ab+dirty",
		"mod\tshop\t(devel)\t\nbuild\t-ldflags=\"-s -X shop/build.Version=42.1\"\n":            "42.1",
		"mod\tshop\t(devel)\t\nbuild\t-ldflags=\"-X main.key=7secret -X main.apiVersion=2\"\n": "",
	} {
		info, err := debug.ParseBuildInfo(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := releaseOf(info); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
