package threads

import (
	"bytes"
	"strings"

	"taskdump/graph"
	"taskdump/parse/internal/java"
	"taskdump/parse/internal/rejoin"
	"taskdump/parse/internal/text"
)

// pinFormat is what -Djdk.tracePinnedThreads prints when a virtual thread parks on its carrier.
var pinFormat = text.Format{
	Keywords: []string{" reason:", ",CarrierThreads]"},
	Opens: func(line []byte) bool {
		_, ok := parsePinHeader(bytes.TrimSpace(line))
		return ok
	},
	Syntax: []*rejoin.Syntax{pinSyntax, java.FrameSyntax},
	New: func() text.Parser {
		p := &pinParser{dump: graph.NewDump("pin-trace", graph.JVM), indexes: map[graph.WaitKey]int{}}
		p.scanner = java.NewScanner(p.dump.Symbols, '#', p.line)
		return p
	},
}

// parsePinHeader reads the line that names the virtual thread or, in early builds, its carrier.
func parsePinHeader(line []byte) (cause graph.PinCause, ok bool) {
	if hasPrefix(line, "Thread[#") {
		return graph.UnknownPin, bytes.HasSuffix(line, []byte(",CarrierThreads]"))
	}
	if !hasPrefix(line, "VirtualThread[#") {
		return graph.UnknownPin, false
	}
	switch string(after(line, " reason:")) {
	case "MONITOR":
		return graph.PinMonitor, true
	case "NATIVE":
		return graph.PinNative, true
	case "CRITICAL_SECTION":
		return graph.UnknownPin, true
	}
	return graph.UnknownPin, false
}

type pinParser struct {
	waitReader java.WaitReader
	dump       *graph.Dump
	scanner    *java.Scanner
	waits      []graph.TimedWait
	indexes    map[graph.WaitKey]int
	pin        graph.WaitKey // the open trace
}

func (p *pinParser) line(line []byte) bool {
	line = bytes.TrimSpace(line)
	if hasPrefix(line, "<== monitors:") {
		if p.pin.Holder == 0 {
			p.pin.Holder = p.scanner.Last()
		}
		return true
	}
	cause, ok := parsePinHeader(line)
	if ok {
		p.endTrace()
		p.pin = graph.WaitKey{Event: graph.EventPinned, Kind: graph.VirtualThread, Pin: cause}
		p.scanner.Begin()
	}
	return ok
}

func (p *pinParser) endTrace() {
	// A program that prints its current thread writes the same line, but no frames.
	if len(p.scanner.Stack) == 0 {
		return
	}
	key, symbols := p.pin, p.dump.Symbols
	key.Stack = symbols.InternStack(p.scanner.Stack)
	if key.Wait = p.waitReader.Read(symbols, p.scanner.Stack).Wait; key.Wait == graph.UnknownWait {
		key.Wait = graph.WaitParked // The short form leaves out the frames that would say more.
	}
	if key.Pin == graph.UnknownPin && key.Holder != 0 {
		key.Pin = graph.PinMonitor
	}
	for _, frame := range p.scanner.Stack {
		if class, ok := strings.CutSuffix(symbols.Function(frame), ".<clinit>"); ok && key.Pin != graph.PinMonitor {
			key.Pin, key.Object = graph.PinClassInit, symbols.InternString(class)
			break
		}
	}
	index, known := p.indexes[key]
	if !known {
		index, p.indexes[key] = len(p.waits), len(p.waits)
		p.waits = append(p.waits, graph.TimedWait{WaitKey: key})
	}
	p.waits[index].Count++
}

// Take implements [text.Parser].
func (p *pinParser) Take(window []byte) int { return p.scanner.Take(window) }

// Close implements [text.Parser].
func (p *pinParser) Close() []*graph.Dump {
	if p.endTrace(); p.scanner.Damaged {
		p.dump.Lose("", "a line is cut short")
	}
	if len(p.waits) == 0 {
		return nil
	}
	p.dump.Recordings = []*graph.Recording{{Evidence: graph.PinEvents, Waits: p.waits}}
	return []*graph.Dump{p.dump}
}
