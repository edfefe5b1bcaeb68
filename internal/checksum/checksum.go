// Package checksum makes damage to a stored JSON object show. A flipped bit in a number or a name
// leaves valid JSON, which would otherwise be believed.
package checksum

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/cespare/xxhash/v2"
)

const member = `,"checksum":`

// ErrDamaged is the error of [Verify].
var ErrDamaged = errors.New("it is damaged: its checksum does not match")

// Seal adds a last member to a JSON object that has some: the checksum of all that stands before it.
func Seal(object []byte) []byte {
	return sealed(bytes.Clone(bytes.TrimSuffix(bytes.TrimSpace(object), []byte("}"))))
}

func sealed(members []byte) []byte {
	return fmt.Appendf(members, `%s"%016x"}`, member, xxhash.Sum64(members))
}

// Verify checks what [Seal] returned. An object with no checksum passes, as those stored without one must.
func Verify(object []byte) error {
	at := bytes.LastIndex(object, []byte(member))
	if at >= 0 && !bytes.Equal(sealed(bytes.Clone(object[:at])), bytes.TrimSpace(object)) {
		return ErrDamaged
	}
	return nil
}
