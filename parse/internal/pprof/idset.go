package pprof

import "taskdump/graph"

// An idSet holds ids 64 to a word, since those of one dump lie close together. The zero value is empty.
type idSet struct {
	words map[graph.TaskID]uint64
	at    graph.TaskID // the word that was used last, which is kept outside the map
	word  uint64
}

func (s *idSet) turnTo(id graph.TaskID) {
	if id/64 == s.at {
		return
	}
	if s.words == nil {
		s.words = map[graph.TaskID]uint64{}
	}
	s.words[s.at] = s.word
	s.at, s.word = id/64, s.words[id/64]
}

func (s *idSet) has(id graph.TaskID) bool {
	s.turnTo(id)
	return s.word>>(id%64)&1 != 0
}

func (s *idSet) add(id graph.TaskID) {
	s.turnTo(id)
	s.word |= 1 << (id % 64)
}
