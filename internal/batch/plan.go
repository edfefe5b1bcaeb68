package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"taskdump/internal/bucket"
	"taskdump/internal/checksum"
)

// A plan is run.json. Every shard writes it as it starts, so it tells what a whole result is now.
type plan struct {
	origin
	Shares   []digest `json:"shares"`             // of the files of each shard
	Checksum string   `json:"checksum,omitempty"` // see package checksum; a plan that was stored without one is still read
}

func readPlan(ctx context.Context, results bucket.Store) (*plan, error) {
	file, err := results.Open(ctx, planKey)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	content, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	var p plan
	if err = checksum.Verify(content); err == nil {
		err = json.Unmarshal(content, &p)
	}
	if p.Format > formatVersion {
		return nil, fmt.Errorf("%s/%s: %w", results, planKey, p.check())
	}
	if err = cmp.Or(err, p.check()); err == nil && len(p.Shares) == 0 {
		err = errors.New("it names no shards")
	}
	if err != nil {
		return nil, fmt.Errorf("%s/%s: %w; if taskdump wrote it, delete it and run batch again, which keeps the finished work", results, planKey, err)
	}
	return &p, nil
}

func (p *plan) write(ctx context.Context, results bucket.Store) error {
	content, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return results.Put(ctx, planKey, section(append(checksum.Seal(content), '\n')))
}
