package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"taskdump/internal/bucket"
	"taskdump/report"
	"taskdump/report/redact"
)

// Options adjusts [Run]. The zero value analyses everything on all cores.
type Options struct {
	Pattern Pattern
	Gap     time.Duration // the pause between dumps that ends a series; zero for [DefaultGap]
	Shard   Shard
	Jobs    int // how many series are read at a time
	// Run names the run that this shard is part of. Its shards are merged even if files came or went between their starts.
	Run string

	Analysis report.Options
	Catalogs []string // the text of the catalogs in Analysis, by which a change is noticed
	Build    string   // identifies this program; what another build has analysed is analysed again

	Progress func(Progress) // called for every file and series, from one goroutine
}

// Progress is how far a run has got.
type Progress struct {
	Listing bool
	Files   int // listed so far; after that, those of this shard
	Done    int
	Reused  int // of those done, the ones whose results were there already
	Inputs  report.InputCounts
	Retry   int // of those done, the ones in a series that could not be read, which the next run tries again
}

// Run analyses one shard of the dumps in root, and leaves its results for [Merge]. If it is
// cancelled or killed, the next run goes on from its last checkpoint.
func Run(ctx context.Context, root, results bucket.Store, options Options) (Progress, error) {
	options.complete(root)
	skip, inside := bucket.Within(root, results)
	if inside && skip == "" {
		return Progress{}, fmt.Errorf("the results need a folder of their own, such as %s/results", root)
	} else if !inside {
		skip = ""
	}
	// A reused folder is looked at first, since listing can take minutes.
	before, err := readPlan(ctx, results)
	if err == nil && redact.StoredPath(before.Root) != redact.StoredPath(root.String()) {
		return Progress{}, fmt.Errorf("%s holds the results of %s; name another folder for those of %s", results, before.Root, root)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Progress{}, err
	}
	made := origin{Format: formatVersion, Root: root.String(), Settings: options.settings(), Run: options.Run}
	if made.Redacted = options.Analysis.Redact; made.Redacted {
		made.Root = redact.StoredPath(made.Root)
		if err := sweepUnredacted(ctx, results, options.Shard, before); err != nil {
			return Progress{}, err
		}
	}
	files, err := takeInventory(ctx, root, skip, &options)
	if err != nil {
		return Progress{}, err
	}
	defer files.spill.close()

	if err := (&plan{origin: made, Shares: files.shares}).write(ctx, results); err != nil {
		return Progress{}, err
	}
	journal, err := openJournal(ctx, results, header{made, options.Shard, files.shares[options.Shard.Index]})
	if err != nil {
		return Progress{}, err
	}
	r := &run{analyser{root, &options}, files, journal, Progress{Files: files.files}}
	err = r.finish(ctx)
	return r.progress, err
}

func (o *Options) complete(root bucket.Store) {
	const waitersForEachCore = 8 // Most of the time of a small object goes in waiting for it.
	jobs := runtime.GOMAXPROCS(0)
	if bucket.IsURL(root.String()) {
		jobs *= waitersForEachCore
	}
	o.Jobs, o.Gap, o.Shard = cmp.Or(o.Jobs, jobs), cmp.Or(o.Gap, DefaultGap), cmp.Or(o.Shard, Whole)
	if o.Progress == nil {
		o.Progress = func(Progress) {}
	}
}

// settings is a digest of the options that change results.
func (o *Options) settings() digest {
	return digestOf(o.Pattern.text, o.Gap.String(), strings.Join(o.Analysis.App, "\n"), strconv.FormatBool(o.Analysis.Redact), digestOf(o.Catalogs...).String())
}

// A run is one shard at work.
type run struct {
	analyser
	files    *inventory
	journal  *journal
	progress Progress
}

// An outcome is the record of one series.
type outcome struct {
	line
	files  int
	reused bool
}

// finish gathers the shard's result on the side, so that a twin run cannot take away what it needs.
func (r *run) finish(ctx context.Context) error {
	var result scratch
	defer result.close()

	// A checkpoint that is under way, and the last one, are worth a short wait after an interrupt.
	const grace = 20 * time.Second
	saving, stopSaving := context.WithCancel(context.WithoutCancel(ctx))
	defer stopSaving()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, stopSaving) })()

	group, working := errgroup.WithContext(ctx)
	done := make(chan struct{})
	group.Go(func() error { return r.journal.keep(saving, done) })
	group.Go(func() error {
		defer close(done)
		return r.writeAll(working, &result)
	})
	err := group.Wait()
	if err == nil {
		err = r.journal.results.Put(ctx, r.Shard.resultKey(), result.section(0, result.size))
	}
	if err != nil {
		_ = r.journal.save(saving) // The first failure is the one to tell.
		return err
	}
	r.journal.discard(ctx)
	return nil
}

func (r *run) writeAll(ctx context.Context, to io.Writer) error {
	const ahead = 512 // One slow series holds the workers up only when they are this far ahead.
	w, err := newWriter(to, r.journal.header)
	if err != nil {
		return err
	}
	for o, err := range inOrder(ctx, r.Jobs, max(ahead, r.Jobs), r.tasks(ctx)) {
		if err != nil {
			return err
		}
		if _, err := w.Write(o.text); err != nil {
			return err
		}
		r.progress.add(o)
		r.Progress(r.progress)
	}
	return w.Close()
}

func (p *Progress) add(o outcome) {
	p.Done += o.files
	if o.reused {
		p.Reused += o.files
	}
	if o.Fingerprint == 0 {
		p.Retry += o.files
	}
	p.Inputs.OK += o.Files.OK
	p.Inputs.Partial += o.Files.Partial
	p.Inputs.Skipped += o.Files.Skipped
	p.Inputs.Failed += o.Files.Failed
}

// tasks yields one for each series: to analyse it, or to hand on the record that it has already.
func (r *run) tasks(ctx context.Context) iter.Seq2[task[outcome], error] {
	salt := digestOf(r.journal.header.Root, r.journal.header.Settings.String(), r.Build)
	return func(yield func(task[outcome], error) bool) {
		earlier := r.journal.earlierWork(ctx)
		defer earlier.close()
		var done map[digest]line
		var doneFor digest
		for files, err := range r.files.instances() {
			if err != nil {
				yield(nil, err)
				return
			}
			if done == nil || doneFor != files[0].hash {
				done, doneFor = earlier.of(ctx, files[0].hash), files[0].hash
			}
			for _, s := range splitSeries(files, r.Gap) {
				fingerprint := s.fingerprint(salt)
				if !yield(r.task(s, fingerprint, done[fingerprint]), nil) {
					return
				}
			}
		}
	}
}

func (r *run) task(s series, fingerprint digest, earlier line) task[outcome] {
	return func(ctx context.Context) (outcome, error) {
		if earlier.text != nil {
			return outcome{earlier, len(s), true}, nil
		}
		record, err := r.analyse(ctx, s, fingerprint)
		if err != nil {
			return outcome{}, err
		}
		l, err := record.encode()
		if err == nil {
			r.journal.add(l)
		}
		return outcome{l, len(s), false}, err
	}
}
