package batch

import (
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// maxShards keeps run.json, which has a digest for each, small.
const maxShards = 10_000

// A Shard is one of Count shares of the instances.
type Shard struct {
	Index int `json:"index"` // from 0
	Count int `json:"count"`
}

// Whole is the one shard of a run on one machine.
var Whole = Shard{0, 1}

// ParseShard reads "I/N". In "/N" or "N", I is jobIndex.
func ParseShard(text, jobIndex string) (Shard, error) {
	index, count, both := strings.Cut(text, "/")
	if !both {
		index, count = "", text
	}
	if index == "" {
		if index = jobIndex; index == "" {
			return Shard{}, errors.New("write I/N, since JOB_COMPLETION_INDEX is not set")
		}
	}
	i, badIndex := strconv.Atoi(index)
	n, badCount := strconv.Atoi(count)
	switch {
	case badIndex != nil || badCount != nil:
		return Shard{}, errors.New("write I/N, such as 0/4")
	case n < 1 || n > maxShards:
		return Shard{}, fmt.Errorf("there can be 1 to %d shards", maxShards)
	case i < 0 || i >= n:
		return Shard{}, fmt.Errorf("shard %d is not one of 0 to %d", i, n-1)
	}
	return Shard{i, n}, nil
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// locate returns the shard that an instance's hash falls in, and how far into that shard's range.
func (s Shard) locate(hash digest) (index int, offset uint64) {
	high, low := bits.Mul64(uint64(hash), uint64(s.Count))
	return int(high), low
}

func (s Shard) name() string { return fmt.Sprintf("shard-%04d", s.Index) + s.countInName() }

func (s Shard) countInName() string { return fmt.Sprintf("-of-%04d", s.Count) }

func (s Shard) resultKey() string { return s.name() + extension }

func (s Shard) checkpointFolder() string { return "checkpoints/" + s.name() + "/" }
