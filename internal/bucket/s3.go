package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const scheme = "s3://"

// An s3 is a store under a prefix, which is empty or ends in a slash.
type s3 struct {
	*client
	bucket, prefix string
}

// openS3 takes the URL as the AWS CLI does: nothing in it is escaped.
func openS3(location string) (*s3, error) {
	name, prefix, _ := strings.Cut(strings.TrimPrefix(location, scheme), "/")
	if strings.ContainsAny(name, ":@") { // The library allows a colon, and would quote what follows it.
		return nil, errors.New("an s3:// URL takes no credentials or port; set AWS_ACCESS_KEY_ID or AWS_ENDPOINT_URL")
	}
	if err := s3utils.CheckValidBucketName(name); err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	if prefix != "" && !strings.HasSuffix(prefix, "/") {
		prefix += "/"
	}
	transport, err := newTransport()
	if err != nil {
		return nil, err
	}
	c, err := newClient(name, transport)
	return &s3{c, name, prefix}, err
}

func (s *s3) String() string { return strings.TrimSuffix(s.url(""), "/") }

func (s *s3) url(key string) string { return scheme + s.bucket + "/" + s.prefix + key }

// errDots keeps a server or proxy that tidies paths from serving what lies outside the prefix.
var errDots = errors.New(`its key has "." or ".." as a part`)

func hasDots(key string) bool {
	return slices.ContainsFunc(strings.Split(key, "/"), func(part string) bool { return part == "." || part == ".." })
}

func (s *s3) List(ctx context.Context, folder string) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		for info := range s.pages(ctx, s.prefix+folder) {
			if info.Err != nil {
				yield(Object{}, s.explain("list", folder, info.Err))
				return
			}
			key, inside := strings.CutPrefix(info.Key, s.prefix)
			if !inside || key == "" || strings.HasSuffix(key, "/") && info.Size == 0 {
				continue // Consoles make such empty objects to stand for folders.
			}
			object := Object{Key: key, Version: strconv.FormatInt(info.Size, 10) + " " + info.ETag}
			if info.ETag == "" {
				object.Version += info.LastModified.String()
			}
			if hasDots(key) {
				object.Err = errDots
			}
			if !yield(object, nil) {
				return
			}
		}
		if err := ctx.Err(); err != nil {
			yield(Object{}, err) // The library ends a cancelled listing as if it were whole.
		}
	}
}

// pages goes on from the last key if a page breaks off. The library retries only those that never begin.
func (s *s3) pages(ctx context.Context, prefix string) iter.Seq[minio.ObjectInfo] {
	return func(yield func(minio.ObjectInfo) bool) {
		s.locate(ctx)
		options := minio.ListObjectsOptions{Prefix: prefix, Recursive: true, FetchOwner: new(false)}
		for attempt, broke := 1, true; broke; attempt++ {
			broke = false
			for info := range s.ListObjectsIter(ctx, s.bucket, options) {
				if info.Err == nil {
					options.StartAfter, attempt = info.Key, 0
				} else if attempt < s.attempts && !isAnswer(info.Err) && !errors.As(info.Err, new(*url.Error)) {
					broke = true
					break
				}
				if !yield(info) {
					return
				}
			}
		}
	}
}

func isAnswer(err error) bool { return minio.ToErrorResponse(err).StatusCode != 0 }

// locate asks for the bucket's region, which the library then remembers: it is the one request that
// the library does not retry. A failure shows again in the request that follows.
func (s *s3) locate(ctx context.Context) {
	s.located.Do(func() {
		for attempt := 1; attempt < s.attempts && ctx.Err() == nil; attempt++ {
			_, err := s.GetBucketLocation(ctx, s.bucket)
			if err == nil || isAnswer(err) && minio.ToErrorResponse(err).StatusCode < http.StatusInternalServerError {
				return
			}
			time.Sleep(time.Duration(attempt) * 100 * time.Millisecond)
		}
	})
}

func (s *s3) Open(ctx context.Context, key string) (io.ReadCloser, error) {
	s.locate(ctx)
	body, info, _, err := s.GetObject(ctx, s.bucket, s.prefix+key, minio.GetObjectOptions{})
	if err != nil {
		return nil, s.explain("read", key, err)
	}
	return &download{ctx: ctx, from: s, key: key, etag: info.ETag, body: body}, nil
}

func (s *s3) Put(ctx context.Context, key string, content *io.SectionReader) error {
	s.locate(ctx)
	// A body that is signed chunk by chunk could not be signed again for another host.
	options := minio.PutObjectOptions{ContentType: mime.TypeByExtension(path.Ext(key)), DisableContentSha256: s.pinned}
	_, err := s.Client.PutObject(ctx, s.bucket, s.prefix+key, content, content.Size(), options)
	return s.explain("write", key, err)
}

func (s *s3) Delete(ctx context.Context, key string) error {
	return s.explain("delete", key, s.RemoveObject(ctx, s.bucket, s.prefix+key, minio.RemoveObjectOptions{}))
}

// explain gives an error the shape of a file system's, with what to do where that is plain.
func (s *s3) explain(op, key string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // Its URL only repeats the key, escaped.
	}
	switch response := minio.ToErrorResponse(err); {
	case response.Code == minio.NoSuchKey:
		err = fs.ErrNotExist
	case response.StatusCode == http.StatusForbidden && s.anonymous:
		err = fmt.Errorf("%w (no credentials are set: use AWS_ACCESS_KEY_ID or AWS_PROFILE, or %s)", err, instanceRoleHint)
	}
	return &fs.PathError{Op: op, Path: s.url(key), Err: err}
}
