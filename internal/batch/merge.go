package batch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"runtime"
	"slices"
	"strings"

	"taskdump/internal/bucket"
	"taskdump/report"
	"taskdump/report/merge"
	"taskdump/report/redact"
)

// Merge makes one report of the results that the shards of the latest run have left. If any of
// them has none, or only that of an earlier run, the error is an [*IncompleteError].
func Merge(ctx context.Context, results bucket.Store, options merge.Options) (*report.Report, error) {
	p, err := readPlan(ctx, results)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s holds no results; make them with: taskdump batch ROOT --out %s", results, results)
	} else if err != nil {
		return nil, err
	}
	m := merging{p, results}
	if err := m.checkShards(ctx); err != nil {
		return nil, err
	}
	merged, err := merge.Merge(m.parts(ctx), options)
	if err != nil {
		return nil, err
	}
	merged.Redacted = p.Redacted
	return merged, nil
}

// An IncompleteError names the shards that have yet to run.
type IncompleteError struct {
	Missing []Missing
}

// Missing is a shard without a current result, and why.
type Missing struct {
	Shard
	Why string
}

func (e *IncompleteError) Error() string {
	var sentences []string
	for same := range runs(e.Missing, func(a, b *Missing) bool { return a.Why == b.Why }) {
		const mostNamed = 20
		var names []string
		for _, missing := range same[:min(len(same), mostNamed)] {
			names = append(names, missing.String())
		}
		list := strings.Join(names, ", ")
		if len(same) > mostNamed {
			list += fmt.Sprintf(" and %d more", len(same)-mostNamed)
		}
		subject := "shard " + list + " is"
		if len(same) > 1 {
			subject = "shards " + list + " are"
		}
		sentences = append(sentences, subject+" missing: "+same[0].Why)
	}
	return strings.Join(sentences, "; ")
}

// A merging reads the results that a plan calls for.
type merging struct {
	*plan
	results bucket.Store
}

func (m merging) checkShards(ctx context.Context) error {
	all := &IncompleteError{}
	for index := range m.Shares {
		r, err := m.open(ctx, index)
		if incomplete, ok := errors.AsType[*IncompleteError](err); ok {
			all.Missing = append(all.Missing, incomplete.Missing...)
		} else if err != nil {
			return err
		} else {
			r.close()
		}
	}
	if len(all.Missing) == 0 {
		return nil
	}
	slices.SortStableFunc(all.Missing, func(a, b Missing) int { return strings.Compare(a.Why, b.Why) })
	return all
}

func (m merging) open(ctx context.Context, index int) (*reader, error) {
	shard := Shard{index, len(m.Shares)}
	r, err := openReader(ctx, m.results, shard.resultKey())
	var why string
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &IncompleteError{[]Missing{{shard, "not run, or not finished"}}}
	case err != nil:
		return nil, unreadable(shard, err)
	case redact.StoredPath(r.Root) != redact.StoredPath(m.Root) || r.Shard != shard:
		why = "the result is that of other dumps"
	case r.Settings != m.Settings:
		why = "last run with other options than the latest shard"
	case r.Share != m.Shares[index] && (m.Run == "" || r.Run != m.Run):
		why = "dumps have come, gone or changed since the last finished run (shards with the same --run may differ in that)"
	default:
		return r, nil
	}
	defer r.close()
	// A damaged header must not pass for a shard that has yet to run, which --if-complete would wait for.
	if err := r.verifyRest(); err != nil {
		return nil, unreadable(shard, fmt.Errorf("%s: %w", r.name, err))
	}
	return nil, &IncompleteError{[]Missing{{shard, why}}}
}

func unreadable(shard Shard, err error) error {
	if errors.As(err, new(newerFormatError)) {
		return err
	}
	return fmt.Errorf("the result of shard %s cannot be read, so run it again: %w", shard, err)
}

// parts yields the records of each instance as one part. It can be called again.
func (m merging) parts(ctx context.Context) iter.Seq2[merge.Part, error] {
	const ahead = 64
	return func(yield func(merge.Part, error) bool) {
		var part merge.Part
		var instance digest
		for r, err := range inOrder(ctx, runtime.GOMAXPROCS(0), ahead, m.decodings(ctx)) {
			if err != nil {
				yield(merge.Part{}, err)
				return
			}
			if r.Instance != instance {
				if !yield(part, nil) {
					return
				}
				part, instance = merge.Part{}, r.Instance
			}
			part.Inputs, part.Diagnoses = append(part.Inputs, r.Inputs...), append(part.Diagnoses, r.Diagnoses...)
		}
		yield(part, nil)
	}
}

func (m merging) decodings(ctx context.Context) iter.Seq2[task[*record], error] {
	return func(yield func(task[*record], error) bool) {
		for index := range m.Shares {
			r, err := m.open(ctx, index)
			if err != nil {
				yield(nil, err)
				return
			}
			if !r.decodings(m.Redacted, yield) {
				return
			}
		}
	}
}

// decodings yields a task for each record and closes r. It reports whether it got to the end.
// Whether they are redacted comes from the plan, since the first headers did not say.
func (r *reader) decodings(redacted bool, yield func(task[*record], error) bool) bool {
	defer r.close()
	damaged := func(err error) error { return unreadable(r.Shard, fmt.Errorf("%s: %w", r.name, err)) }
	for {
		text, err := r.next()
		if errors.Is(err, io.EOF) {
			return true
		} else if err != nil {
			yield(nil, damaged(err))
			return false
		}
		work := func(context.Context) (*record, error) {
			var decoded record
			if err := decode(text, &decoded); err != nil {
				return nil, damaged(err)
			}
			if slices.Contains(decoded.Diagnoses, nil) {
				return nil, damaged(errors.New("a diagnosis is null"))
			}
			for _, d := range decoded.Diagnoses {
				d.Upgrade(redacted)
			}
			return &decoded, nil
		}
		if !yield(work, nil) {
			return false
		}
	}
}
