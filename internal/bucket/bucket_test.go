package bucket

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"taskdump/internal/batch/batchtest"
)

// scripted opens s3://dumps/prod on a server that misbehaves in ways that a real one cannot be made to.
func scripted(t *testing.T, handler http.HandlerFunc) Store {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	batchtest.ClearAWS(t)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	t.Setenv("AWS_REGION", "us-east-1")
	store, err := Open("s3://dumps/prod")
	batchtest.Must(t, err)
	return store
}

func page(next string, keys ...string) string {
	text := fmt.Sprintf("<ListBucketResult><IsTruncated>%v</IsTruncated><NextContinuationToken>%s</NextContinuationToken>", next != "", next)
	for _, key := range keys {
		text += "<Contents><Key>" + key + "</Key><ETag>1</ETag></Contents>"
	}
	return text + "</ListBucketResult>"
}

func TestAListingGoesOnAfterABrokenPage(t *testing.T) {
	store := scripted(t, func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case query.Get("start-after") == "prod/b":
			_, _ = io.WriteString(w, page("", "prod/c", "prod/folder/"))
		case query.Has("continuation-token"):
			_, _ = io.WriteString(w, page("", "prod/c")[:110])
		default:
			_, _ = io.WriteString(w, page("more", "prod/a", "prod/b"))
		}
	})
	objects, err := listAll(t.Context(), store)
	if err != nil || len(objects) != 3 || objects[2].Key != "c" {
		t.Errorf("%v, %v", objects, err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := listAll(cancelled, store); err == nil {
		t.Error("a cancelled listing passed for a whole one")
	}
}

func serve(w http.ResponseWriter, etag, content string, sent int) {
	w.Header().Set("ETag", `"`+etag+`"`)
	w.Header().Set("Last-Modified", "Sun, 03 Jan 2027 02:00:00 GMT")
	w.Header().Set("Content-Length", fmt.Sprint(len(content)))
	_, _ = io.WriteString(w, content[:sent])
}

func TestABrokenDownload(t *testing.T) {
	const content = "0123456789"
	for name, c := range map[string]struct {
		etag   string
		ranges bool
		want   string
	}{
		"goes on":                        {"1", true, content},
		"is not pieced with another":     {"2", true, "012"},
		"is not started over in the end": {"1", false, "012"},
	} {
		t.Run(name, func(t *testing.T) {
			store := scripted(t, func(w http.ResponseWriter, r *http.Request) {
				var from int
				if _, err := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &from); err != nil {
					serve(w, "1", content, 3)
					return
				}
				if c.ranges {
					w.Header().Set("Content-Range", fmt.Sprintf("bytes %d-9/10", from))
				}
				serve(w, c.etag, content[from:], min(3, len(content)-from))
			})
			object, err := store.Open(t.Context(), "dump")
			batchtest.Must(t, err)
			defer object.Close()
			if got, err := io.ReadAll(object); string(got) != c.want || (err == nil) != (c.want == content) {
				t.Errorf("%q, %v", got, err)
			}
		})
	}
}

func TestAReadThatBreaksIsNoVerdictOnTheDump(t *testing.T) {
	dump := string(batchtest.Fixture(t, "go-leak-one-dump", "goroutine.txt"))
	store := scripted(t, func(w http.ResponseWriter, _ *http.Request) { serve(w, "1", dump, len(dump)/2) })
	if _, troubled, err := ReadFiles(t.Context(), []File{{Name: "dump", Store: store, Object: Object{Key: "dump"}}}); !troubled || err != nil {
		t.Errorf("troubled %v, %v", troubled, err)
	}
}

func TestHostileKeys(t *testing.T) {
	dump := string(batchtest.Fixture(t, "go-leak-one-dump", "goroutine.txt"))
	var reads atomic.Int64
	scripted(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("list-type") {
			_, _ = io.WriteString(w, page("", "prod/../secret", "prod/a", "prod/a/b", "prod/a//b", "prod//c", "production/d"))
			return
		}
		if reads.Add(1); strings.Contains(r.URL.Path, "secret") {
			t.Error("a key led out of the prefix")
		}
		serve(w, "1", dump, len(dump))
	})
	incident, err := Read(t.Context(), []string{"s3://dumps/prod", "s3://dumps/prod/"}, nil)
	batchtest.Must(t, err)
	var got []string
	for _, input := range incident.Inputs {
		got = append(got, strings.TrimPrefix(input.Path, "s3://dumps/prod/")+" "+input.Status.String())
	}
	if slices.Sort(got); fmt.Sprint(got) != "[a/b ok a/b~ ok a~ ok c ok secret failed]" || reads.Load() != 4 {
		t.Errorf("%q after %d reads", got, reads.Load())
	}
}

func TestBadLocations(t *testing.T) {
	batchtest.ClearAWS(t)
	for _, location := range []string{"s3://", "s3:///prefix", "gs://dumps/prod"} {
		if _, err := Open(location); err == nil {
			t.Errorf("%s was accepted", location)
		}
	}
	t.Setenv("AWS_ENDPOINT_URL", "http://user:hunter2@127.0.0.1:1")
	if _, err := Open("s3://dumps"); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("an endpoint with a password: %v", err)
	}
}

func TestWithin(t *testing.T) {
	root := t.TempDir()
	link := filepath.Join(t.TempDir(), "link")
	batchtest.Must(t, os.Symlink(root, link))
	if prefix, ok := Within(folder(link), folder(filepath.Join(root, "not/yet"))); !ok || prefix != "not/yet/" {
		t.Errorf("through a link: %q, %v", prefix, ok)
	}
	if _, ok := Within(folder(root), folder(root+"-results")); ok {
		t.Error("a neighbour is inside")
	}
	if _, err := folder(root).Open(t.Context(), "absent"); !os.IsNotExist(err) {
		t.Errorf("got %v, want %v", err, fs.ErrNotExist)
	}
}
