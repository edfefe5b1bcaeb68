package view

import (
	"slices"
	"strings"

	"taskdump/graph"
	"taskdump/report/catalog"
)

// A Stack is one distinct stack, with what the catalog knows of it.
type Stack struct {
	Frames []graph.FrameID // innermost first

	// Path is the frames worth reading, innermost first: the application's; failing those, a
	// library's; failing those, the runtime's without its plumbing.
	Path  []graph.FrameID
	Site  graph.FrameID // the first of Path, and the frame to open
	Depth int           // where Site is in Frames
	InApp bool          // Path is application code
	Hits  []catalog.Hit
}

// Stack returns what is known of a stack.
func (v *View) Stack(id graph.StackID) *Stack {
	if v.stacks[id] == nil {
		v.stacks[id] = v.NewStack(v.Symbols.Stack(id))
	}
	return v.stacks[id]
}

// NewStack is [View.Stack] for any run of frames.
func (v *View) NewStack(frames []graph.FrameID) *Stack {
	s := &Stack{Frames: frames}
	var buffer [64]catalog.Role
	origins := v.origins(buffer[:0], frames)
	for _, best := range [...]catalog.Role{catalog.Application, catalog.Library, catalog.Runtime, catalog.Plumbing} {
		if s.Depth = slices.Index(origins, best); s.Depth < 0 {
			continue
		}
		s.Path = make([]graph.FrameID, 0, len(frames)-s.Depth)
		for depth, frame := range frames {
			if origins[depth] == best {
				s.Path = append(s.Path, frame)
			}
		}
		s.Site, s.InApp = s.Path[0], best == catalog.Application
		break
	}
	own := len(frames)
	if s.InApp {
		own = s.Depth
	}
	s.Hits = v.matcher.Match(frames, own)
	return s
}

// origin says whose code a frame is. The user's word on that outweighs the catalog's.
func (v *View) origin(frame graph.FrameID) catalog.Role {
	origin := v.matcher.Origin(frame)
	switch {
	case len(v.options.App) == 0:
		return origin
	case slices.ContainsFunc(v.options.App, func(prefix string) bool { return strings.HasPrefix(v.Function(frame), prefix) }):
		return catalog.Application
	case origin == catalog.Application:
		return catalog.Library
	}
	return origin
}

// origins says whose code each frame is, correcting the catalog where the stack knows better.
func (v *View) origins(origins []catalog.Role, frames []graph.FrameID) []catalog.Role {
	underRoot := func(frame graph.FrameID) bool { return strings.HasPrefix(v.Function(frame), v.appRoot) }
	rooted := v.appRoot != "" && slices.ContainsFunc(frames, underRoot)
	for _, frame := range frames {
		origin := v.origin(frame)
		if origin == catalog.Application && rooted && !underRoot(frame) {
			origin = catalog.Library
		}
		origins = append(origins, origin)
	}
	// An application's io.Reader that only a library calls is a wrapper round the connection.
	for depth := len(frames) - 2; depth >= 0 && v.Runtime.Family == graph.Go; depth-- {
		if origins[depth] == catalog.Application && origins[depth+1] != catalog.Application {
			if function := v.Function(frames[depth]); strings.HasSuffix(function, ").Read") && v.reads(frames[depth+1]) {
				origins[depth] = catalog.Library
			}
		}
	}
	return origins
}

func (v *View) reads(frame graph.FrameID) bool {
	function := v.Function(frame)
	return strings.Contains(function, "Read") || strings.HasPrefix(function, "io.")
}

// findAppRoot returns the organization's package, such as "com.example.", if a JVM's main method
// shows it. It tells the application from libraries that the catalog does not know.
func (v *View) findAppRoot() string {
	if v.Runtime.Family != graph.JVM || len(v.options.App) > 0 {
		return ""
	}
	for _, group := range v.Now.Groups {
		frames := v.Symbols.Stack(group.Stack)
		if len(frames) == 0 || group.Kind != graph.PlatformThread {
			continue
		}
		entry := frames[len(frames)-1]
		function := v.Function(entry)
		if !strings.HasSuffix(function, ".main") || v.matcher.Origin(entry) != catalog.Application {
			continue
		}
		if parts := strings.SplitN(function, ".", 4); len(parts) == 4 && len(parts[0]) <= len("com") {
			return parts[0] + "." + parts[1] + "."
		}
	}
	return ""
}

// IsApplication reports whether a frame is the application's own code.
func (v *View) IsApplication(frame graph.FrameID) bool {
	return frame != 0 && v.origin(frame) == catalog.Application
}

// Role returns the innermost entry that gives this stack one of the roles, for a task with this wait.
func (s *Stack) Role(wait graph.Wait, roles ...catalog.Role) *catalog.Entry {
	for _, hit := range s.Hits {
		if !hit.Related && slices.Contains(roles, hit.Role) && hit.Allows(wait) {
			return hit.Entry
		}
	}
	return nil
}

// RelatedTo reports whether the stack has one of the entry's Related frames.
func (s *Stack) RelatedTo(entry *catalog.Entry) bool {
	return slices.ContainsFunc(s.Hits, func(hit catalog.Hit) bool { return hit.Related && hit.Entry == entry })
}

// Waits says what a task with this stack really waits on: a library's call to another process is
// I/O and a wait for a pool is a wait for a permit, whatever primitive they park on.
func (s *Stack) Waits(wait graph.Wait) graph.Wait {
	if wait == graph.NoWait || wait == graph.WaitScheduler || wait.IsLock() || wait.IsIO() || s.Role(wait, catalog.Idle) != nil {
		return wait
	}
	switch entry := s.Role(wait, catalog.BlockingCall, catalog.PoolAcquire); {
	case entry == nil:
		return wait
	case entry.Role == catalog.BlockingCall:
		return graph.WaitNetwork
	default:
		return graph.WaitPermit
	}
}

// Calls reports whether any frame's function ends in one of the suffixes.
func (v *View) Calls(s *Stack, suffixes ...string) bool {
	return v.Find(s, suffixes...) != 0
}

// Find returns the innermost frame whose function ends in one of the suffixes, or zero.
func (v *View) Find(s *Stack, suffixes ...string) graph.FrameID {
	for _, frame := range s.Frames {
		for _, suffix := range suffixes {
			if strings.HasSuffix(v.Function(frame), suffix) {
				return frame
			}
		}
	}
	return 0
}
