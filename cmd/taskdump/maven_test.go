//go:build jdk

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// It takes the plugin and the commands from the manual, so that they cannot go stale.
func TestTheMavenRecipeForbidsPins(t *testing.T) {
	blocks := readPage(t, inRepository(t, "docs/builds.md")).blocks
	i := slices.IndexFunc(blocks, func(b codeBlock) bool { return strings.Contains(b.code, "maven-surefire-plugin") })
	plugin, commands := blocks[i].code, blocks[i+1].code

	const pinned = `file="src/main/java/shop/Stock.java" line="10"`
	for _, test := range []struct {
		jdk, method string
		status      exitStatus
		want        string
	}{
		{"JDK21_HOME", "underMonitor", exitFinding, pinned},
		{"JDK21_HOME", "underLock", 0, `failures="0" errors="0"`},
		{"JDK25_HOME", "underMonitor", 0, `failures="0" errors="0"`},
	} {
		t.Run(test.jdk+"/"+test.method, func(t *testing.T) {
			if os.Getenv(test.jdk) == "" {
				t.Fatalf(`%s is not set; run eval "$(fixtures/toolchains)"`, test.jdk)
			}
			// Maven itself stays on the machine's JDK, which is set up to reach a repository.
			maven := fmt.Sprintf(`mvn --batch-mode --quiet -Dtest=StockTest#%s -Djvm="$%s/bin/java" `+
				`-Dmaven.compiler.fork -Dmaven.compiler.executable="$JDK21_HOME/bin/javac" `, test.method, test.jdk)
			project := mavenProject(t, plugin)
			build := exec.CommandContext(t.Context(), "sh", "-ec", strings.Replace(commands, "mvn ", maven, 1))
			build.Dir = project
			output, _ := build.CombinedOutput() // The status is checked below.
			junit, err := os.ReadFile(filepath.Join(project, "target", "taskdump.xml"))
			if status := build.ProcessState.ExitCode(); err != nil || status != int(test.status) || !strings.Contains(string(junit), test.want) {
				t.Errorf("status %d, want %d and %s: %v\n%s\n%s", status, test.status, test.want, err, output, junit)
			}
		})
	}
}

// mavenProject returns a checkout of testdata/maven that uses the plugin.
func mavenProject(t *testing.T, plugin string) string {
	t.Helper()
	project := t.TempDir()
	mustSucceed(t, os.CopyFS(project, os.DirFS("testdata/maven")))
	mustSucceed(t, os.Mkdir(filepath.Join(project, ".git"), 0o755))
	pom, err := os.ReadFile("testdata/maven/pom.xml")
	mustSucceed(t, err)
	writeFile(t, filepath.Join(project, "pom.xml"), strings.Replace(string(pom), "<!-- the plugin of docs/builds.md -->", plugin, 1))
	return project
}
