package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"taskdump/internal/batch/batchtest"
)

// No address here can be connected to: each is refused as it stands, or taken for a path.
func TestNoCommandEchoesAPassword(t *testing.T) {
	dump, err := filepath.Abs("../../fixtures/cases/go-leak-one-dump/input")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	batchtest.ClearAWS(t)
	anywhere := []string{
		"URL", "batch URL --out results", "batch " + dump + " --out results --pattern URL", "merge URL", "mcp URL", "explain URL", "diff URL " + dump,
		"analyze " + dump + " --baseline URL", "analyze " + dump + " --source=URL", "analyze " + dump + " --catalog URL", "analyze " + dump + " -o URL/x/a.txt",
	}
	asTarget := []string{"analyze URL", "analyze --redact URL", "analyze --format=json URL " + dump, "tasks URL " + dump}
	check := func(url string, commands []string) {
		for _, command := range commands {
			args := strings.Fields(command)
			for i := range args {
				args[i] = strings.Replace(args[i], "URL", url, 1)
			}
			if stdout, stderr := runTaskdump(t, args...); strings.Contains(string(stdout)+stderr, "qz") || stderr == "" {
				t.Errorf("%q says:\n%.300s\n%s", args, stdout, stderr)
			}
		}
	}
	check("http://ada:qzpass@127.0.0.1:1/debug/pprof", anywhere)
	check(`htp://ada:qz//"qz@qz@127.0.0.1:1`, slices.Concat(anywhere, asTarget))
	for _, url := range []string{
		"http:/ada:qzpass@127.0.0.1:1", "http//ada:qzpass@127.0.0.1", "http/ada:qzpass@127.0.0.1", "ada:qzpass@localhost",
		"htps://qztoken@127.0.0.1:1", "htp://127.0.0.1:1/?key=qztoken", "s3://AKID:qz/qz@dumps/prod",
	} {
		check(url, []string{"batch URL --out results", "analyze --format=json URL " + dump})
	}
}

func TestOtherArgumentsAreQuotedAsTheyAre(t *testing.T) {
	for _, arg := range []string{"dumps/pod@1/missing.txt", "s3://dumps/ada@example.test/a.txt", "@headers.txt", "what?.txt", "127.0.0.1:6060"} {
		if got := secretsOf([]string{arg}).Replace(arg); got != arg {
			t.Errorf("%s became %s", arg, got)
		}
	}
}
