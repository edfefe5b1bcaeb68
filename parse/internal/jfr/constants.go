package jfr

import (
	"slices"
	"sync"
)

// A chunkLayout says where the records of a chunk are that its events depend on.
type chunkLayout struct {
	metadata    int   // the offset of the newest; zero if there is none
	checkpoints []int // in file order
}

// chunkLayout follows the header's offsets. If they lead nowhere, as in a cut chunk, it walks the
// records from the front instead.
func (c *chunk) chunkLayout() chunkLayout {
	var record cursor
	opens := func(at, kind uint64) bool {
		if at < headerSize || at >= uint64(len(c.data)) {
			return false
		}
		id, ok := record.open(c.data, int(at), len(c.data))
		return ok && id == kind
	}
	var found chunkLayout
	stated := opens(c.Metadata, metadataRecord)
	if stated {
		found.metadata = int(c.Metadata)
	}
	var chain []int
	whole := false
	for at, limit := c.LastCheckpoint, len(c.data); !whole && len(chain) < maxConstants && opens(at, checkpointRecord) && len(record.data) <= limit; {
		chain, limit = append(chain, int(at)), int(at)
		record.skipUints(2) // start, duration
		delta := record.uint()
		at, whole = at+delta, delta == 0
	}
	slices.Reverse(chain)
	if whole && stated {
		return chunkLayout{found.metadata, chain}
	}

	for at := headerSize; at < len(c.data); at = len(record.data) {
		id, ok := record.open(c.data, at, len(c.data))
		if !ok || len(found.checkpoints) >= maxConstants {
			break
		}
		if id == metadataRecord && !stated {
			found.metadata = at
		} else if id == checkpointRecord && (len(chain) == 0 || len(record.data) <= chain[0]) {
			found.checkpoints = append(found.checkpoints, at)
		}
	}
	found.checkpoints = append(found.checkpoints, chain...)
	return found
}

// constants looks up what the keys of one chunk stand for.
type constants struct {
	data   []byte
	schema *schema
	pools  *poolSet
}

// The types whose constants are looked up.
const (
	stringType = "java.lang.String"
	symbolType = "jdk.types.Symbol"
	classType  = "java.lang.Class"
	threadType = "java.lang.Thread"
	groupType  = "jdk.types.ThreadGroup"
	methodType = "jdk.types.Method"
	stackType  = "jdk.types.StackTrace"
)

var pooledTypes = [...]string{stringType, symbolType, classType, threadType, groupType, methodType, stackType}

// A poolSet is the pools of one chunk. The next chunk needs tables of about the same size.
type poolSet [len(pooledTypes)]pool

var sparePools = sync.Pool{New: func() any { return new(poolSet) }}

// index notes where the constants in the checkpoints are, and reports whether all were readable.
// Pools have no length, so those that are of no use must be walked too.
func (k *constants) index(checkpoints []int) (whole bool) {
	for i, name := range pooledTypes {
		if k.schema.byName[name] == nil {
			k.schema.byName[name] = &class{}
		}
		k.schema.byName[name].pool = k.pools[i].reset()
	}
	whole = true
	for _, at := range checkpoints {
		var c cursor
		c.open(k.data, at, len(k.data))
		c.skipUints(3) // start, duration, delta
		c.byte()       // the kind of checkpoint
		for pools := c.count(); pools > 0 && !c.broken; pools-- {
			k.indexPool(&c)
		}
		whole = whole && !c.broken
	}
	return whole
}

// trustedConstants is how many constants are given room on a pool's word, before they are read.
const trustedConstants = 1 << 15

func (k *constants) indexPool(c *cursor) {
	t, n := k.schema.class(c.uint()), c.count()
	if t == nil && n > 0 {
		c.fail()
	}
	if t != nil && t.pool != nil {
		t.pool.reserve(min(n, trustedConstants))
	}
	for ; n > 0 && !c.broken; n-- {
		key, at := c.uint(), c.at
		if t.encoding != asStruct || len(t.fields) > 0 {
			c.skipValues(t, 1, 0)
		}
		if t.pool != nil && t.pool.used >= maxConstants {
			c.fail()
		}
		if t.pool != nil && !c.broken {
			t.pool.add(key, at)
		}
	}
}

// at returns a cursor at an offset that a row holds.
func (k *constants) at(offset uint64) cursor {
	return cursor{data: k.data, at: int(min(offset, uint64(len(k.data))))}
}

// pooled returns one of the types whose constants are looked up. It has a pool, if only an empty one.
func (k *constants) pooled(typeName string) *class { return k.schema.byName[typeName] }

// load reads the columns of a constant.
func (k *constants) load(t *class, entry *constant, into *row) {
	c := k.at(uint64(entry.offset))
	c.readWanted(t, into)
}

// text returns at most limit characters of the string in a column, wherever it is spelled out.
// The result may alias the chunk.
func (k *constants) text(t *class, r *row, col column, limit int) []byte {
	f := t.field(col)
	if f == nil || f.array {
		return nil
	}
	offset := r[col]
	if f.pooled {
		// A symbol is a struct of one string, so it is written as that string is.
		offset = f.class.pool.offset(offset)
	} else if f.encoding != asString {
		return nil
	}
	if c := k.at(offset); offset != 0 && c.byte() == pooledString {
		offset = k.pooled(stringType).pool.offset(c.uint())
	}
	if offset == 0 {
		return nil
	}
	c := k.at(offset)
	return c.string(limit)
}

// name is text for the short strings that nearly all are.
func (k *constants) name(t *class, r *row, col column) []byte { return k.text(t, r, col, maxName) }
