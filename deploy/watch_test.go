//go:build kubernetes

package deploy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"taskdump/internal/batch/batchtest"
)

// The API server checks the manifests. The test then runs the sidecar's arguments and the hook's
// command as local processes, on ports of its own.
func TestWatchManifests(t *testing.T) {
	taskdump, c := batchtest.Build(t), startCluster(t)
	const deployments, token = "/apis/apps/v1/namespaces/dumps/deployments", "0123456789abcdef0123456789abcdef"
	manifest := func(name string) string {
		content, err := os.ReadFile("watch/" + name)
		batchtest.Must(t, err)
		return string(content)
	}
	c.create("/api/v1/namespaces", `{"metadata": {"name": "dumps", "labels": {"pod-security.kubernetes.io/warn": "restricted"}}}`)
	c.create(core+"services", manifest("headless.yaml"))
	c.create(deployments, manifest("sidecar.yaml"))
	patch, err := json.Marshal(read[map[string]any](t, "watch/prestop.yaml"))
	batchtest.Must(t, err)
	var deployment struct {
		Spec struct {
			Template struct {
				Spec struct {
					InitContainers []container
					Containers     []struct {
						Lifecycle struct {
							PreStop struct{ Exec struct{ Command []string } }
						}
					}
				}
			}
		}
	}
	batchtest.Must(t, c.try(http.MethodPatch, c.url+deployments+"/checkout?fieldValidation=Strict", "application/strategic-merge-patch+json", string(patch), &deployment))

	service := httptest.NewServer(http.HandlerFunc(pprof.Index))
	defer service.Close()
	spec, out := deployment.Spec.Template.Spec, t.TempDir()
	address := fmt.Sprint("127.0.0.1:", batchtest.FreePorts(t, 1)[0])
	local := strings.NewReplacer("http://127.0.0.1:6060", service.URL, ":8080/healthz", service.URL, "=:7071", "="+address, "127.0.0.1:7071", address,
		"/var/lib/taskdump", out, "$(SERVICE)", "checkout", "$(RELEASE)", "v42")
	command := func(words ...string) *exec.Cmd {
		process := exec.CommandContext(t.Context(), words[0])
		for _, word := range words[1:] {
			process.Args = append(process.Args, local.Replace(word))
		}
		process.Env = []string{"PATH=" + os.Getenv("PATH"), "TASKDUMP_WATCH_TOKEN=" + token}
		return process
	}
	sidecar := command(append([]string{string(taskdump)}, spec.InitContainers[0].Args...)...)
	batchtest.Must(t, sidecar.Start())
	t.Cleanup(func() { _ = sidecar.Wait() }) // The test's context has killed it.
	batchtest.Eventually(t, func() error {
		if output, err := command(spec.Containers[0].Lifecycle.PreStop.Exec.Command...).CombinedOutput(); err != nil || !strings.Contains(string(output), ": captured") {
			return fmt.Errorf("the hook said %q, and ended with %w", output, err)
		}
		return nil
	})
	if kept, _ := filepath.Glob(filepath.Join(out, "*", "*-checkout-*", "report.html")); len(kept) != 1 {
		t.Errorf("the hook left %q", kept)
	}
}
