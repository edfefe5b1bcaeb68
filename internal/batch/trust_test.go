package batch_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"

	"taskdump/internal/batch"
	. "taskdump/internal/batch/batchtest"
	"taskdump/report"
	"taskdump/report/merge"
)

const wholeResult = "shard-0000-of-0001.jsonl.zst"

// The result is many blocks long, so its first records are decoded well before its checksum.
func TestNoRecordOfADamagedFileIsReused(t *testing.T) {
	j := newJob(t, Fleet(t, 60))
	j.run(batch.Options{})
	want := j.json()
	whole, err := os.ReadFile(filepath.Join(j.out, wholeResult))
	Must(t, err)
	text := unpacked(t, whole)
	if len(text) < 256<<10 {
		t.Fatalf("the result has only %d bytes", len(text))
	}
	// This is a flipped bit that has hit a value, and left valid JSON.
	repack := func(old, damaged string) []byte {
		packer, err := zstd.NewWriter(nil)
		Must(t, err)
		sound, packed := packer.EncodeAll(text, nil), packer.EncodeAll(bytes.Replace(text, []byte(old), []byte(damaged), 1), nil)
		const checksumSize = 4
		return append(packed[:len(packed)-checksumSize], sound[len(sound)-checksumSize:]...)
	}
	damages := [][]byte{repack(`"path":"q`, `"path":"p`), repack(`"count":1`, `"count":3`), repack(`"format":2`, `"format":3`)}
	for at := 7; at < len(whole); at += len(whole) / 8 {
		flipped := bytes.Clone(whole)
		flipped[at] ^= 4
		damages = append(damages, flipped)
	}
	for i, damaged := range damages {
		Files{wholeResult: damaged}.Write(t, j.out)
		if _, err := batch.Merge(t.Context(), store(t, j.out), merge.Options{}); errors.As(err, new(*batch.IncompleteError)) {
			t.Errorf("damage %d passes for a shard that has yet to run: %v", i, err)
		} else if i < 3 {
			contains(t, fmt.Sprint(err), "cannot be read, so run it again")
		}
		if i == 0 { // The same damage in a checkpoint.
			Must(t, os.Remove(filepath.Join(j.out, wholeResult)))
			Files{"checkpoints/shard-0000-of-0001/0000000000000000-A.jsonl.zst": damaged}.Write(t, j.out)
		}
		j.run(batch.Options{})
		if j.json() != want {
			t.Errorf("after damage %d the report is wrong", i)
		}
	}
}

func TestADamagedPlanIsNotBelieved(t *testing.T) {
	j := newJob(t, Fleet(t, 2))
	redacting := batch.Options{Analysis: report.Options{Redact: true}}
	j.run(redacting)
	want, name := j.json(), filepath.Join(j.out, "run.json")
	whole, err := os.ReadFile(name)
	Must(t, err)
	for at := range whole {
		flipped := bytes.Clone(whole)
		flipped[at] ^= 1
		Must(t, os.WriteFile(name, flipped, 0o666))
		if _, err := batch.Merge(t.Context(), store(t, j.out), merge.Options{}); err != nil {
			contains(t, err.Error(), "delete it and run batch again")
		} else if j.json() != want {
			t.Errorf("%s gives another report", flipped)
		}
	}
	Must(t, os.Remove(name))
	done := j.run(redacting)
	equal(t, "files reused", done.Reused, done.Files)
}

func TestRedactingLeavesNoSecretInTheFolder(t *testing.T) {
	const secret = "qzsecret"
	files := Files{}
	for i := range 12 {
		files[fmt.Sprintf("wallet/pod-%d/jstack.txt", i)] = bytes.ReplaceAll(Fixture(t, "jvm25-deadlock-jstack", "jstack.txt"), []byte(`"transfer-`), []byte(`"`+secret))
	}
	j := job{t, files.Write(t, filepath.Join(t.TempDir(), "home", secret)), t.TempDir()}
	holders := func() (names []string) {
		Must(t, filepath.WalkDir(j.out, func(name string, entry fs.DirEntry, err error) error {
			if content, _ := os.ReadFile(name); bytes.Contains(unpacked(t, content), []byte(secret)) {
				names = append(names, entry.Name())
			}
			return err
		}))
		return names
	}
	j.run(batch.Options{})
	open, err := os.ReadFile(filepath.Join(j.out, wholeResult))
	Must(t, err)
	for index := range 3 {
		j.run(shard(index, 3))
	}
	Files{
		"checkpoints/shard-0001-of-0007/0000000000000000-A.jsonl.zst": open, "checkpoints/shard-0001-of-0007/.taskdump-B.tmp": open,
		"shard-0001-of-0009.jsonl.zst": open[:len(open)-1], "notes.txt": []byte("mine"),
	}.Write(t, j.out)
	equal(t, "files with the secret at first", len(holders()) >= 7, true)

	for index := range 3 {
		redacting := shard(index, 3)
		redacting.Analysis.Redact = true
		j.run(redacting)
		equal(t, "files with the secret", fmt.Sprint(holders()), "[]")
	}
	left, _ := filepath.Glob(filepath.Join(j.out, "shard-*"))
	equal(t, "results left", len(left), 3)
	equal(t, "instances", j.merge().Fleet.Instances, len(files))
	_, err = os.Stat(filepath.Join(j.out, "notes.txt"))
	Must(t, err)
}

// unpacked returns as much as can be read of a zstd file, and any other file as it is.
func unpacked(t *testing.T, content []byte) []byte {
	unpacker, err := zstd.NewReader(bytes.NewReader(content))
	Must(t, err)
	defer unpacker.Close()
	var text bytes.Buffer
	if _, err := text.ReadFrom(unpacker); errors.Is(err, zstd.ErrMagicMismatch) {
		return content
	}
	return text.Bytes()
}
