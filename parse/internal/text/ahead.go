package text

import (
	"bytes"

	"taskdump/parse/internal/stream"
)

// A Lexer reads what stands at the front of a window of whole lines into token, whose old memory it
// may use. It returns the length of the lines that it read, or zero.
//
// Its answer must follow from the window alone, whatever it has read before. Then a parser gets the same
// tokens from any number of cores.
type Lexer[T any] func(window []byte, token *T) int

// An Ahead lexes blocks of the stream on other cores, before its parser gets to them. A parser that
// embeds one is given that help while its lines are neither wrapped nor broken.
type Ahead[T any] struct {
	newLexer func() Lexer[T]
	lexers   chan Lexer[T] // the idle ones
	spare    chan *batch[T]
	current  *batch[T] // of the block at hand, or nil
}

// A preparer is a parser that embeds an [Ahead].
type preparer interface {
	preparation() stream.Preparation
}

// NewAhead returns an Ahead that makes a lexer for each core that it uses.
func NewAhead[T any](newLexer func() Lexer[T]) *Ahead[T] { return &Ahead[T]{newLexer: newLexer} }

// A batch is the tokens of one block.
type batch[T any] struct {
	owner  *Ahead[T]
	lines  []byte // the block, to the end of its last whole line
	tokens []placed[T]
	next   int // the first token that the parser has not passed
}

type placed[T any] struct {
	start, length int
	token         T
}

// Lexed returns the token at the front of window and its length, or nil if none is ready. The parser may
// change the token, and use it until Take returns.
func (a *Ahead[T]) Lexed(window []byte) (*T, int) {
	b := a.current
	if b == nil || len(b.lines) == 0 || &window[len(window)-1] != &b.lines[len(b.lines)-1] {
		return nil, 0
	}
	for start := len(b.lines) - len(window); b.next < len(b.tokens) && b.tokens[b.next].start <= start; {
		p := &b.tokens[b.next]
		if b.next++; p.start == start {
			return &p.token, p.length
		}
	}
	return nil, 0
}

func (a *Ahead[T]) preparation() stream.Preparation {
	if a.lexers == nil {
		cores := stream.Cores()
		a.lexers, a.spare = make(chan Lexer[T], cores), make(chan *batch[T], 4*cores)
		for range cores {
			a.lexers <- a.newLexer()
		}
	}
	return a.prepare
}

func (a *Ahead[T]) prepare(block []byte) stream.Prepared {
	lex := <-a.lexers
	defer func() { a.lexers <- lex }()
	var b *batch[T]
	select {
	case b = <-a.spare:
	default:
		b = &batch[T]{owner: a}
	}
	b.lines, b.next = block[:bytes.LastIndexByte(block, '\n')+1], 0
	tokens, count := b.tokens[:cap(b.tokens)], 0
	// The first line has mostly begun in the block before.
	for start := bytes.IndexByte(block, '\n') + 1; start < len(b.lines); {
		if count == len(tokens) {
			tokens = append(tokens, make([]placed[T], likelyMore(count, start, len(b.lines)))...)
		}
		p := &tokens[count]
		if p.start, p.length = start, lex(b.lines[start:], &p.token); p.length > 0 {
			start, count = start+p.length, count+1
		} else {
			start += bytes.IndexByte(b.lines[start:], '\n') + 1
		}
	}
	b.tokens = tokens[:count]
	return b
}

// likelyMore returns how many tokens to make room for, when there were count in the first done bytes of total.
func likelyMore(count, done, total int) int {
	const sample = 32
	if count < sample {
		return sample
	}
	return sample + count*(total-done)/done
}

// Begin implements [stream.Prepared].
func (b *batch[T]) Begin() { b.owner.current = b }

// End implements [stream.Prepared].
func (b *batch[T]) End() {
	b.owner.current, b.lines = nil, nil
	select {
	case b.owner.spare <- b:
	default:
	}
}

// preparation returns what other cores can do for the next blocks, if these go on as the last one did.
func (p *pass) preparation() stream.Preparation {
	s := p.root
	if s.joiner != nil {
		return nil
	}
	if e, ok := s.envelope.(statelessEnvelope); ok {
		if s.payloads == nil {
			s.payloads = NewAhead(func() Lexer[payload] { return newPayloadLexer(e.clone()) })
		}
		return s.payloads.preparation()
	}
	if s.envelope == nil && s.router.active() {
		if parser, ok := s.router.current.Parser.(preparer); ok {
			return parser.preparation()
		}
	}
	return nil
}
