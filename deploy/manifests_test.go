// Package deploy has no code but the tests of its manifests.
package deploy

import (
	"fmt"
	"os"
	"reflect"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"

	"taskdump/internal/batch/batchtest"
)

func read[T any](t *testing.T, name string) (manifest T) {
	t.Helper()
	content, err := os.ReadFile(name)
	batchtest.Must(t, err)
	batchtest.Must(t, yaml.Unmarshal(content, &manifest))
	return manifest
}

func TestTheCronJobRunsTheJob(t *testing.T) {
	type job struct{ Spec map[string]any }
	nightly := read[struct {
		Spec struct {
			Job job `yaml:"jobTemplate"`
		}
	}](t, "cronjob.yaml").Spec.Job
	if once := read[job](t, "job.yaml"); len(once.Spec) == 0 || !reflect.DeepEqual(once, nightly) {
		t.Errorf("job.yaml has\n%v\nbut cronjob.yaml has\n%v", once, nightly)
	}
}

func TestThereIsAPodForEachShard(t *testing.T) {
	spec := read[struct {
		Spec struct {
			Completions int
			Template    struct {
				Spec struct {
					Init []struct{ Args []string } `yaml:"initContainers"`
				}
			}
		}
	}](t, "job.yaml").Spec
	if args := spec.Template.Spec.Init[0].Args; !slices.Contains(args, fmt.Sprint("--shard=/", spec.Completions)) {
		t.Errorf("%d completions, but the arguments are %q", spec.Completions, args)
	}
}
