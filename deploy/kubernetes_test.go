//go:build kubernetes

package deploy

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"taskdump/internal/batch/batchtest"
)

const (
	core = "/api/v1/namespaces/dumps/"
	jobs = "/apis/batch/v1/namespaces/dumps/"
)

// The API server and the controllers are real. The test stands in for the kubelet: it runs each
// container's arguments as a local process, so neither the image nor the pod's limits are tried.
func TestManifests(t *testing.T) {
	taskdump, s3, c := batchtest.Build(t), batchtest.StartS3(t), startCluster(t)
	manifest := func(name string) string {
		content, err := os.ReadFile(name)
		batchtest.Must(t, err)
		return string(content)
	}
	// The report has to be that of one run on one machine.
	check := func(job string, files batchtest.Files) {
		results := t.TempDir()
		taskdump.Run(t, 0, "batch", files.Write(t, t.TempDir()), "--out", results)
		if want, _ := taskdump.Run(t, 0, "merge", results, "--format=html"); s3.Download(t, "reports/"+job+".html") != want {
			t.Errorf("the report of %s differs from that of one local run", job)
		}
	}

	c.create("/api/v1/namespaces", `{"metadata": {"name": "dumps", "labels": {
		"pod-security.kubernetes.io/enforce": "restricted", "pod-security.kubernetes.io/warn": "restricted"}}}`)
	settings, account, _ := strings.Cut(manifest("settings.yaml"), "\n---\n")
	c.create(core+"configmaps", settings)
	c.create(core+"serviceaccounts", account)
	c.create(core+"secrets", fmt.Sprintf(`{"metadata": {"name": "taskdump-batch"}, "stringData": {"AWS_ACCESS_KEY_ID": %q, "AWS_SECRET_ACCESS_KEY": %q}}`,
		batchtest.AccessKey, batchtest.SecretKey))
	files := batchtest.Fleet(t, 24)
	c.patch(core+"configmaps/taskdump-batch", fmt.Sprintf(
		`{"data": {"DUMPS": %q, "RESULTS": "s3://%[2]s/results", "REPORTS": "s3://%[2]s/reports", "AWS_ENDPOINT_URL": %q}}`,
		s3.Upload(t, "dumps", files), batchtest.Bucket, s3.Endpoint))

	k := &kubelet{cluster: c, taskdump: taskdump, sabotage: "1"}
	c.create(jobs+"jobs", manifest("job.yaml"))
	k.runUntilComplete("taskdump-batch")
	if slices.Sort(k.ended); fmt.Sprint(k.ended) != "[0 Succeeded 1 Failed 1 Succeeded 2 Succeeded 3 Succeeded]" {
		t.Errorf("pods: %q", k.ended)
	}
	if !strings.Contains(k.log, "no report yet: shard 1/4 is missing") {
		t.Errorf("no merge waited for the shard that failed:\n%s", k.log)
	}
	check("taskdump-batch", files)

	files = batchtest.Fleet(t, 30)
	s3.Upload(t, "dumps", files)
	c.create(jobs+"cronjobs", manifest("cronjob.yaml"))
	// Night comes at once: a run is due every minute, and the last was long ago.
	c.patch(jobs+"cronjobs/taskdump-nightly/status", fmt.Sprintf(`{"status": {"lastScheduleTime": %q}}`, time.Now().Add(-2*time.Minute).UTC().Format(time.RFC3339)))
	c.patch(jobs+"cronjobs/taskdump-nightly", `{"spec": {"schedule": "* * * * *"}}`)
	var nightly struct {
		Status struct{ Active []struct{ Name string } }
	}
	batchtest.Eventually(t, func() error {
		if c.get(jobs+"cronjobs/taskdump-nightly", &nightly); len(nightly.Status.Active) == 0 {
			return errors.New("the CronJob has started no Job")
		}
		return nil
	})
	c.patch(jobs+"cronjobs/taskdump-nightly", `{"spec": {"suspend": true}}`)
	k.log = ""
	k.runUntilComplete(nightly.Status.Active[0].Name)
	if !regexp.MustCompile(`analysed, [1-9]\d* reused`).MatchString(k.log) {
		t.Errorf("the night's run reused nothing:\n%s", k.log)
	}
	check(nightly.Status.Active[0].Name, files)
}

type pod struct {
	Metadata struct {
		Name                string
		Labels, Annotations map[string]string
	}
	Spec   struct{ InitContainers, Containers []container }
	Status struct{ Phase string }
}

type container struct {
	Args    []string
	EnvFrom []struct{ ConfigMapRef, SecretRef *struct{ Name string } }
	Env     []struct {
		Name      string
		ValueFrom struct{ FieldRef struct{ FieldPath string } }
	}
}

type kubelet struct {
	*cluster
	taskdump batchtest.Command
	sabotage string // the index whose next pod gets a wrong key

	ended []string
	log   string
}

func (k *kubelet) runUntilComplete(job string) {
	batchtest.Eventually(k, func() error {
		var pods struct{ Items []pod }
		k.get(core+"pods?fieldSelector=status.phase%3DPending", &pods)
		for _, p := range pods.Items {
			k.run(p)
		}
		var state struct {
			Status struct {
				Conditions []struct{ Type, Status string }
			}
		}
		if k.get(jobs+"jobs/"+job, &state); !slices.Contains(state.Status.Conditions, struct{ Type, Status string }{"Complete", "True"}) {
			return fmt.Errorf("the Job is not complete: %v\n%s", state, k.log)
		}
		return nil
	})
}

func (k *kubelet) run(p pod) {
	phase, index := "Succeeded", ""
	for _, c := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		variables := k.environment(p, c)
		if index = variables["JOB_COMPLETION_INDEX"]; index == k.sabotage {
			variables["AWS_SECRET_ACCESS_KEY"], k.sabotage = "wrong", "none"
		}
		process := exec.Command(string(k.taskdump))
		process.Env = []string{"HOME=" + k.TempDir(), "TMPDIR=" + k.TempDir()}
		var references []string
		for name, value := range variables {
			process.Env, references = append(process.Env, name+"="+value), append(references, "$("+name+")", value)
		}
		for _, arg := range c.Args {
			process.Args = append(process.Args, strings.NewReplacer(references...).Replace(arg))
		}
		output, err := process.CombinedOutput()
		if k.log += p.Metadata.Name + ": " + string(output); err != nil {
			phase = "Failed"
			break
		}
	}
	k.ended = append(k.ended, index+" "+phase)
	k.patch(core+"pods/"+p.Metadata.Name+"/status", fmt.Sprintf(`{"status": {"phase": %q}}`, phase))
}

func (k *kubelet) environment(p pod, c container) map[string]string {
	variables := map[string]string{}
	for _, source := range c.EnvFrom {
		if source.ConfigMapRef != nil {
			k.get(core+"configmaps/"+source.ConfigMapRef.Name, &struct{ Data *map[string]string }{&variables})
			continue
		}
		var secret struct{ Data map[string][]byte }
		k.get(core+"secrets/"+source.SecretRef.Name, &secret)
		for name, value := range secret.Data {
			variables[name] = string(value)
		}
	}
	for _, variable := range c.Env {
		field, key, _ := strings.Cut(strings.TrimSuffix(variable.ValueFrom.FieldRef.FieldPath, "']"), "['")
		value := map[string]map[string]string{"metadata.labels": p.Metadata.Labels, "metadata.annotations": p.Metadata.Annotations}[field][key]
		if variables[variable.Name] = value; value == "" {
			k.Fatalf("%s has no value in %s", variable.Name, p.Metadata.Name)
		}
	}
	return variables
}
