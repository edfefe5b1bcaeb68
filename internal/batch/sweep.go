package batch

import (
	"context"
	"errors"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"taskdump/internal/atomicfile"
	"taskdump/internal/bucket"
)

// recordFiles matches the keys of results and checkpoints, and names their shard.
var recordFiles = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:checkpoints/)?(shard-\d+-of-\d+)(?:/[^/]+)?` + regexp.QuoteMeta(extension) + `$`)
})

// sweepUnredacted deletes the records that were made without redaction, by any shard of any count.
// Whoever redacts takes the folder for redacted afterwards.
//
// Once a redacting shard has written the plan, the other shards of its count are left to look after
// their own files. Otherwise each of N shards would open N results, every night.
func sweepUnredacted(ctx context.Context, results bucket.Store, own Shard, before *plan) error {
	swept := before != nil && before.Redacted && before.Checksum != ""
	var stale []string
	for object, err := range results.List(ctx, "") {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		name := recordFiles().FindStringSubmatch(object.Key)
		draft := atomicfile.IsDraft(object.Key)
		if name == nil && !draft || swept && !draft && name[1] != own.name() && strings.HasSuffix(name[1], own.countInName()) {
			continue
		}
		r, err := openReader(ctx, results, object.Key)
		if err == nil {
			r.close()
		}
		// A draft that cannot be read may be one that another shard has just begun.
		if err == nil && !r.Redacted || !draft && errors.As(err, new(contentError)) {
			stale = append(stale, object.Key)
		} else if err != nil && !draft && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, key := range stale {
		if err := results.Delete(ctx, key); err != nil {
			return err
		}
	}
	return nil
}
