//go:build s3

package batch_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"

	. "taskdump/internal/batch/batchtest"
	"taskdump/report"
)

func TestBucket(t *testing.T) {
	taskdump, server := Build(t), StartS3(t)
	files := Fleet(t, 600) // That is two pages of a listing.
	files["odd/a b+c%20d&e=f?#é'\"<>/goroutine.txt"] = Fixture(t, "go-leak-one-dump", "goroutine.txt")
	root, results := server.Upload(t, "dumps", files), "s3://"+Bucket+"/dumps/results"
	server.Upload(t, "dumps-other", Files{"pod/jstack.txt": files["wallet/wallet-0/jstack.txt"]})
	folder, local := files.Write(t, t.TempDir()), t.TempDir()
	taskdump.Run(t, 0, "batch", folder, "--out", local)
	want, _ := taskdump.Run(t, 0, "merge", local, "--format=json", "--all")

	t.Run("shards merge to the bytes of a local run, through a server that falters", func(t *testing.T) {
		puts := falter(t, server)
		for _, shard := range []string{"2/3", "0/3"} {
			taskdump.Run(t, 0, "batch", root, "--out", results, "--shard", shard)
		}
		_, complaint := taskdump.Run(t, 2, "merge", results)
		contains(t, complaint, "shard 1/3 is missing")
		taskdump.Run(t, 0, "batch", root, "--out", results, "--shard", "1/3")
		if got, _ := taskdump.Run(t, 0, "merge", results, "--format=json", "--all"); got != want {
			t.Errorf("the report differs from that of the same files in a folder:\n%.2000s", got)
		}
		if int(puts.Load()) > len(files)/4 {
			t.Errorf("%d PUTs for %d dumps", puts.Load(), len(files))
		}
	})

	t.Run("only a changed object is read again", func(t *testing.T) {
		results := "s3://" + Bucket + "/changes"
		root := server.Upload(t, "small", Fleet(t, 6))
		taskdump.Run(t, 0, "batch", root, "--out", results)
		server.Upload(t, "small", Files{"quotes/quotes-1/2027-01-02/goroutine.txt": files["quotes/quotes-3/2027-01-02/goroutine.txt"]})
		Must(t, server.RemoveObject(t.Context(), Bucket, "small/wallet/wallet-0/jstack.txt", minio.RemoveObjectOptions{}))
		_, summary := taskdump.Run(t, 0, "batch", root, "--out", results)
		contains(t, summary, "13 files: 1 analysed, 12 reused")
		if r := decoded(t)(taskdump.Run(t, 0, "merge", results, "--format=json")); len(r.Findings) != 1 || r.Findings[0].InstanceCount != 2 {
			t.Errorf("findings: %+v", r.Findings)
		}
	})

	t.Run("a report and its baseline can be objects", func(t *testing.T) {
		taskdump.Run(t, 1, "merge", local, "--all", "--fail-on=warning", "-o", "s3://"+Bucket+"/reports/one.json")
		if server.Download(t, "reports/one.json") != want {
			t.Error("the object is not the report")
		}
		taskdump.Run(t, 0, "merge", local, "--fail-on=warning", "--baseline", "s3://"+Bucket+"/reports/one.json")
	})

	t.Run("analyze reads prefixes and objects", func(t *testing.T) {
		fleet := Files{}
		for i := 1; i <= 6; i++ {
			name := fmt.Sprintf("quotes-%d/goroutine.txt", i)
			fleet[name] = Fixture(t, "go-fleet-outlier", name)
		}
		prefix, folder := server.Upload(t, "incident", fleet), fleet.Write(t, t.TempDir())
		for _, under := range []string{"", "/", "/quotes-4/goroutine.txt"} {
			got, _ := taskdump.Run(t, 0, "analyze", "--format=json", prefix+under)
			want, _ := taskdump.Run(t, 0, "analyze", "--format=json", folder+under)
			if want = strings.ReplaceAll(want, folder, prefix); got != want {
				t.Errorf("%s gives\n%s\nwant\n%s", prefix+under, got, want)
			}
		}
		_, complaint := taskdump.Run(t, 2, "analyze", prefix+"/quotes")
		contains(t, complaint, prefix+"/quotes: no such file or folder")
	})

	t.Run("what is wrong with access is named", func(t *testing.T) {
		_, complaint := taskdump.Run(t, 2, "batch", "s3://no-such-bucket/x", "--out", t.TempDir())
		contains(t, complaint, "bucket does not exist")
		t.Setenv("AWS_SECRET_ACCESS_KEY", "not-the-secret")
		_, complaint = taskdump.Run(t, 2, "batch", root, "--out", t.TempDir())
		contains(t, complaint, "signature")
		t.Setenv("AWS_ACCESS_KEY_ID", "")
		t.Setenv("AWS_SECRET_ACCESS_KEY", "")
		_, complaint = taskdump.Run(t, 2, "batch", root, "--out", t.TempDir())
		contains(t, complaint, "no credentials are set")
	})
}

func decoded(t *testing.T) func(stdout, stderr string) *report.Report {
	return func(stdout, _ string) *report.Report {
		var r report.Report
		Must(t, json.Unmarshal([]byte(stdout), &r))
		return &r
	}
}

// falter puts a proxy before the server that refuses some requests, and breaks some downloads half way.
func falter(t *testing.T, server S3) (puts *atomic.Int64) {
	target, err := url.Parse(server.Endpoint)
	Must(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	var requests, refused, broken atomic.Int64
	puts = new(atomic.Int64)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			puts.Add(1)
		}
		switch n := requests.Add(1); {
		case n%53 == 3:
			refused.Add(1)
			w.WriteHeader(http.StatusServiceUnavailable)
		case n%31 == 0 && strings.HasSuffix(r.URL.Path, ".txt"):
			broken.Add(1)
			whole := httptest.NewRecorder()
			forward.ServeHTTP(whole, r)
			for name, values := range whole.Header() {
				w.Header()[name] = values
			}
			w.WriteHeader(whole.Code)
			_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
		default:
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() {
		if proxy.Close(); refused.Load() == 0 || broken.Load() == 0 {
			t.Errorf("the proxy refused %d requests and broke %d", refused.Load(), broken.Load())
		}
	})
	t.Setenv("AWS_ENDPOINT_URL", proxy.URL)
	return puts
}
