package report

import (
	"strings"
	"testing"

	"taskdump/report/internal/view"
)

func TestWithoutHome(t *testing.T) {
	for _, path := range []string{
		"/home/NAME/src/a.go", "/home/NAME", "../../home/NAME/a.txt", "dumps.tar/home/NAME/a.txt", "/var/home/NAME/a.go", "/Users/NAME/go/a.go",
		`C:\Users\NAME\a.go`, "c:/users/NAME/a.go", "/mnt/c/Users/NAME/a.go", `C:\Documents and Settings\NAME\a.go`, "/private/var/tmp/_bazel_NAME/1f/a.go",
		"open /home/NAME: permission denied", `"C:\\Users\\NAME\\a.txt"`, "/home/NAME/.cache/bazel/_bazel_NAME/a.go",
	} {
		for _, name := range []string{"ada", "Ada Lovelace"} {
			want := strings.ReplaceAll(path, "NAME", view.StandIn(view.User, name))
			if got := WithoutHome(strings.ReplaceAll(path, "NAME", name)); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
	for _, path := range []string{"example.com/shop/users/store/sql.go", "/app/internal/home/page.go", "/srv/homepage/a/b.go", "Users.java"} {
		if got := WithoutHome(path); got != path {
			t.Errorf("%s became %s", path, got)
		}
	}
}

// Reports that were shared earlier must go on matching new ones.
func TestStandInsAreStable(t *testing.T) {
	if got := WithoutHome("/home/abc"); got != "/home/user-ba7816" {
		t.Error(got)
	}
}
