package text

import (
	"bytes"
	"errors"
	"io"

	"taskdump/graph"
)

const windowSize = 256 << 10

// Read returns the dumps of the given formats that r holds. With an error it still returns what
// came before it.
func Read(r io.Reader, formats ...Format) ([]*graph.Dump, error) {
	s := router{formats: formats, parsers: make([]Parser, len(formats))}
	buffer := make([]byte, windowSize)
	for filled := 0; ; {
		n, err := io.ReadFull(r, buffer[filled:])
		filled += n
		if err != nil {
			s.feed(buffer[:filled])
			if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
				err = nil
			}
			return s.close(), err
		}
		whole := bytes.LastIndexByte(buffer, '\n') + 1
		s.feed(buffer[:whole])
		filled = copy(buffer, buffer[whole:])
		if whole == 0 {
			buffer = append(buffer, make([]byte, len(buffer))...)
		}
	}
}

// A router routes lines to the parser whose format opened last.
type router struct {
	formats []Format
	parsers []Parser
	current Parser
}

func (s *router) feed(window []byte) {
	for len(window) > 0 {
		if s.current != nil {
			if window = window[s.current.Take(window):]; len(window) == 0 {
				return
			}
		}
		line, length := Line(window)
		if next := s.opened(line); next != nil && next != s.current {
			s.current = next
			continue
		}
		window = window[length:]
	}
}

func (s *router) opened(line []byte) Parser {
	for i, format := range s.formats {
		if format.Opens(line) {
			if s.parsers[i] == nil {
				s.parsers[i] = format.New()
			}
			return s.parsers[i]
		}
	}
	return nil
}

func (s *router) close() []*graph.Dump {
	var dumps []*graph.Dump
	for _, parser := range s.parsers {
		if parser != nil {
			dumps = append(dumps, parser.Close()...)
		}
	}
	return dumps
}
