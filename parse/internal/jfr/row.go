package jfr

import "encoding/binary"

// A column is a field that is of use, whichever type it is in. No other field is ever looked at.
type column uint8

const (
	ignored column = iota

	colStartTime
	colDuration
	colEventThread
	colStackTrace
	colLockClass
	colOperation
	colReason
	colCarrier
	colThread
	colThreadID
	colID
	colName
	colValue
	colResult
	colVersion
	colJVMStart
	colCommand
	colPID
	colCPUs
	colHost
	colAddress
	colPort

	colJavaName
	colGroup
	colVirtual
	colFrames
	colMethod
	colLine
	colType
	colModifiers
	colHidden

	columns
)

func columnOf(event eventType, fieldName string) column {
	if event.isSocket() { // A lock's events have an address too, which is not worth reading.
		switch fieldName {
		case "host":
			return colHost
		case "address":
			return colAddress
		case "port":
			return colPort
		}
	}
	switch fieldName {
	case "startTime":
		return colStartTime
	case "duration":
		return colDuration
	case "eventThread":
		return colEventThread
	case "stackTrace":
		return colStackTrace
	case "monitorClass", "parkedClass":
		return colLockClass
	case "blockingOperation":
		return colOperation
	case "pinnedReason":
		return colReason
	case "carrierThread":
		return colCarrier
	case "thread":
		return colThread
	case "javaThreadId":
		return colThreadID
	case "id":
		return colID
	case "name":
		return colName
	case "value":
		return colValue
	case "result":
		return colResult
	case "jvmVersion":
		return colVersion
	case "javaArguments":
		return colCommand
	case "jvmStartTime":
		return colJVMStart
	case "pid":
		return colPID
	case "effectiveCpuCount", "hwThreads":
		return colCPUs
	case "javaName":
		return colJavaName
	case "group":
		return colGroup
	case "virtual":
		return colVirtual
	case "frames":
		return colFrames
	case "method":
		return colMethod
	case "lineNumber":
		return colLine
	case "type":
		return colType
	case "modifiers":
		return colModifiers
	case "hidden":
		return colHidden
	}
	return ignored
}

// A row holds the columns of one event or constant: the value of a number or key, and the offset
// of a string, struct or array. A column that the type lacks is zero.
type row [columns]uint64

// read fills in the columns of the given fields.
func (c *cursor) read(fields []field, into *row) {
	// Nearly all the bytes of a recording are leading integer fields, so these are read with the
	// position in a register. A word may reach past the record, which is checked afterwards.
	data, at, done := c.data[:cap(c.data)], c.at, 0
	for ; done < len(fields) && fields[done].oneUint() && at+8 <= len(data); done++ {
		if data[at] < 0x80 {
			into[fields[done].column], at = uint64(data[at]), at+1
			continue
		}
		value, length := unpack(binary.LittleEndian.Uint64(data[at : at+8]))
		if length > 8 {
			break
		}
		into[fields[done].column], at = value, at+length
	}
	if c.at = at; at > len(c.data) {
		c.fail()
	}
	for ; done < len(fields) && !c.broken; done++ {
		switch f := &fields[done]; {
		case f.oneUint():
			into[f.column] = c.uint()
		case f.encoding == asByte && !f.array:
			into[f.column] = uint64(c.byte())
		case f.encoding == asString && !f.array:
			into[f.column] = uint64(c.at)
			c.skipString()
		default:
			into[f.column] = uint64(c.at)
			c.skipField(f, 0)
		}
	}
}

// readWanted fills in every column that t has. It leaves the cursor inside the value: a last field
// that is long, such as the frames of a stack, is not walked.
func (c *cursor) readWanted(t *class, into *row) { c.readUpTo(t.wanted, into) }

func (c *cursor) readUpTo(fields []field, into *row) {
	if len(fields) == 0 || fields[len(fields)-1].scalar() {
		c.read(fields, into)
		return
	}
	c.read(fields[:len(fields)-1], into)
	into[fields[len(fields)-1].column] = uint64(c.at)
}

func (f *field) oneUint() bool { return f.encoding == asUint && !f.array }

func (f *field) scalar() bool { return f.oneUint() || f.encoding == asByte && !f.array }

func (c *cursor) skipField(f *field, depth int) {
	n := 1
	if f.array {
		n = c.count()
	}
	if f.encoding == asUint {
		c.skipUints(n)
	} else {
		c.skipValues(f.class, n, depth)
	}
}

// skipValues passes n values of a class.
func (c *cursor) skipValues(t *class, n, depth int) {
	switch {
	case t.encoding == asUint:
		c.skipUints(n)
	case t.encoding == asByte:
		c.bytes(n)
	case t.encoding == asFloat:
		c.bytes(4 * n)
	case t.encoding == asDouble:
		c.bytes(8 * n)
	case t.encoding == asString:
		for ; n > 0 && !c.broken; n-- {
			c.skipString()
		}
	case t.onlyInts:
		c.skipUints(n * len(t.fields))
	case len(t.fields) == 0 || depth > maxNesting:
		// A value that takes no bytes, or holds itself, would let a small file take forever.
		c.fail()
	default:
		for ; n > 0 && !c.broken; n-- {
			for i := 0; i < len(t.fields) && !c.broken; i++ {
				c.skipField(&t.fields[i], depth+1)
			}
		}
	}
}
