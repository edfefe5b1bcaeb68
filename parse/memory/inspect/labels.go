package inspect

import (
	"slices"
	"strings"
)

const (
	maxLabels    = 64
	maxLabelText = 1 << 10
	stringSize   = 2 * word
)

// readLabels must come before the check that a goroutine has not moved. Once it has other labels, the
// memory of these may hold anything.
func (b *batch) readLabels() {
	var known map[uint64]string
	for i := range b.reads {
		s := &b.reads[i]
		set := s.g.u64(b.layout.g.labels)
		if s.outcome != steady || set == 0 {
			continue
		}
		if _, ok := known[set]; !ok {
			if known == nil {
				known = map[uint64]string{}
			}
			known[set] = b.labelText(set)
		}
		s.labels = known[set]
	}
}

// labelText returns "key=value, key=value", in the order of the keys.
func (p *Program) labelText(set uint64) string {
	read := p.labelList
	if p.minor < labelListRelease {
		read = p.labelMap
	}
	var texts []Piece
	for headers := read(set); len(headers) > 0; headers = headers.from(stringSize) {
		texts = append(texts, Piece{headers.word(0), make([]byte, min(headers.word(1), maxLabelText))})
	}
	if p.space.Gather(texts) != nil {
		return ""
	}
	pairs := slices.SortedFunc(slices.Chunk(texts, 2), func(a, b []Piece) int { return slices.Compare(a[0].Data, b[0].Data) })
	labels := make([]string, len(pairs))
	for i, pair := range pairs {
		labels[i] = string(pair[0].Data) + "=" + string(pair[1].Data)
	}
	return strings.Join(labels, ", ")
}

// labelList returns the headers of the strings, each key before its value.
func (p *Program) labelList(set uint64) block {
	list := fetch(p.space, set, 2*word)
	return fetch(p.space, list.word(0), min(list.word(1), maxLabels)*2*stringSize)
}

// labelMap is labelList for a map[string]string of the kind that has buckets.
func (p *Program) labelMap(set uint64) (headers block) {
	const (
		logBucketsAt, bucketsAt, oldBucketsAt = 9, 16, 24
		maxLogBuckets                         = 4

		slots, firstUsedMark = 8, 5
		keysAt               = slots
		valuesAt             = keysAt + slots*stringSize
		overflowAt           = valuesAt + slots*stringSize
		bucketSize           = overflowAt + word
	)
	table := fetch(p.space, fetch(p.space, set, word).word(0), oldBucketsAt+word)
	count := uint64(1) << min(table.u8(logBucketsAt), maxLogBuckets)
	var buckets []uint64
	for i := range count {
		buckets = append(buckets, table.u64(bucketsAt)+i*bucketSize)
		if old := table.u64(oldBucketsAt); old != 0 && i < count/2 {
			buckets = append(buckets, old+i*bucketSize)
		}
	}
	for i := 0; i < len(buckets) && i < maxLabels; i++ {
		bucket := fetch(p.space, buckets[i], bucketSize)
		for slot := range uint64(slots) {
			if bucket.u8(slot) >= firstUsedMark && len(headers) < maxLabels*2*stringSize {
				headers = append(headers, bucket[keysAt+slot*stringSize:][:stringSize]...)
				headers = append(headers, bucket[valuesAt+slot*stringSize:][:stringSize]...)
			}
		}
		if overflow := bucket.u64(overflowAt); overflow != 0 {
			buckets = append(buckets, overflow)
		}
	}
	return headers
}
