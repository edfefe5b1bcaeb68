package jfr

import "strconv"

// An encoding is the way in which a value is written.
type encoding uint8

const (
	asStruct encoding = iota // its fields, one after the other
	asUint                   // an integer of any width, or a key into a pool
	asByte
	asFloat
	asDouble
	asString
)

func encodingOf(typeName string) encoding {
	switch typeName {
	case "short", "char", "int", "long":
		return asUint
	case "boolean", "byte":
		return asByte
	case "float":
		return asFloat
	case "double":
		return asDouble
	case "java.lang.String":
		return asString
	}
	return asStruct
}

// A class is a type that a chunk declares, with what the chunk holds of it.
type class struct {
	name     string
	encoding encoding
	fields   []field
	wanted   []field          // the fields up to the last one that has a column
	times    []field          // the leading ones of those that differ in every event
	byColumn *[columns]*field // nil if there is none
	onlyInts bool             // a struct whose fields are all single integers, such as a stack frame

	event  eventType // zero unless its events are decoded
	events int64     // how many the chunk holds
	pool   *pool     // nil unless its constants are looked up
}

// A field is one member of a class.
type field struct {
	class    *class
	encoding encoding // of one element, if it is an array
	array    bool
	pooled   bool
	column   column
}

// A schema is the types of one chunk.
type schema struct {
	byID   map[uint64]*class
	byName map[string]*class
	small  [1 << 12]*class // byID again for the low ids that events have, to spare a hash for each
}

func (s *schema) class(id uint64) *class {
	if id < uint64(len(s.small)) {
		return s.small[id]
	}
	return s.byID[id]
}

// declare returns the class with an id. A field can name a class before its declaration.
func (s *schema) declare(id uint64) *class {
	known := s.byID[id]
	if known == nil {
		known = &class{}
		if s.byID[id] = known; id < uint64(len(s.small)) {
			s.small[id] = known
		}
	}
	return known
}

// readSchema decodes the body of a metadata record. It returns nil if that is corrupt.
func readSchema(c cursor) *schema {
	c.skipUints(3) // start, duration, id
	count := c.count()
	if count > maxMetadata {
		return nil
	}
	r := metadataReader{cursor: c, strings: make([]string, count)}
	for i := range r.strings {
		here := r.cursor
		r.strings[i] = string(here.string(maxName))
		r.skipString()
	}
	r.schema = &schema{byID: map[uint64]*class{}, byName: map[string]*class{}}
	if r.element(nil, 0); r.broken {
		return nil
	}
	for _, declared := range r.schema.byID {
		declared.link()
	}
	return r.schema
}

// A metadataReader walks a tree of elements, of which only classes and their fields matter.
type metadataReader struct {
	cursor
	strings  []string
	schema   *schema
	elements int
}

func (r *metadataReader) word() string {
	index := r.uint()
	if index >= uint64(len(r.strings)) {
		r.fail()
		return ""
	}
	return r.strings[index]
}

// attributes are those of an element that matter.
type attributes struct {
	name, id, class string
	pooled, array   bool
}

func (r *metadataReader) attributes() (a attributes) {
	for n := r.count(); n > 0 && !r.broken; n-- {
		switch key, value := r.word(), r.word(); key {
		case "name":
			a.name = value
		case "id":
			a.id = value
		case "class":
			a.class = value
		case "constantPool":
			a.pooled = value == "true"
		case "dimension":
			a.array = value != "0"
		}
	}
	return a
}

func (r *metadataReader) declare(id string) *class {
	number, err := strconv.ParseInt(id, 10, 64)
	if err != nil {
		r.fail()
	}
	return r.schema.declare(uint64(number))
}

// element reads one element with its children. The owner is its parent, if that is a class.
func (r *metadataReader) element(owner *class, depth int) {
	if r.elements++; r.elements > maxMetadata || depth > maxNesting {
		r.fail()
	}
	var declared *class
	switch tag, a := r.word(), r.attributes(); {
	case tag == "class":
		declared = r.declare(a.id)
		*declared = class{name: a.name, encoding: encodingOf(a.name), event: eventTypeOf(a.name)}
		r.schema.byName[a.name] = declared
	case tag == "field" && owner != nil:
		owner.fields = append(owner.fields,
			field{class: r.declare(a.class), array: a.array, pooled: a.pooled, column: columnOf(owner.event, a.name)})
	}
	for n := r.count(); n > 0 && !r.broken; n-- {
		r.element(declared, depth+1)
	}
}

// link works out how to read the fields, once every class is declared.
func (t *class) link() {
	t.onlyInts = len(t.fields) > 0
	for i := range t.fields {
		f := &t.fields[i]
		if f.encoding = f.class.encoding; f.pooled {
			f.encoding = asUint
		}
		t.onlyInts = t.onlyInts && f.oneUint()
		if f.column != ignored {
			if t.byColumn == nil {
				t.byColumn = new([columns]*field)
			}
			t.wanted, t.byColumn[f.column] = t.fields[:i+1], f
			if len(t.times) == i && f.oneUint() && (f.column == colStartTime || f.column == colDuration) {
				t.times = t.wanted
			}
		}
	}
}

// field returns the field that fills a column, or nil if there is none.
func (t *class) field(col column) *field {
	if t.byColumn == nil {
		return nil
	}
	return t.byColumn[col]
}
