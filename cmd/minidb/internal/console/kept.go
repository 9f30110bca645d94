package console

import (
	"time"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
	"github.com/minidb/minidb/session"
)

// The latest result is kept for \plot only up to these sizes. A script's is smaller, as few scripts plot.
const (
	keptBytesInShell  = 512 << 20
	keptBytesInScript = 16 << 20
)

func (c *Console) keepLimit() int64 {
	if c.options.Screen != nil {
		return keptBytesInShell
	}
	return keptBytesInScript
}

// keptResult is a copy of the latest result that had rows.
type keptResult struct {
	fields   []types.Field
	zone     *time.Location
	batches  []*vector.Batch
	room     int64 // in bytes; negative once the rows have been dropped
	complete bool
}

func (k *keptResult) begin(result *session.Result, limit int64) {
	*k = keptResult{fields: result.Fields, zone: result.Zone, room: limit}
	if result.Endless {
		k.room = -1
	}
}

func (k *keptResult) tooLarge() bool { return k.room < 0 }

func (k *keptResult) add(batch *vector.Batch) {
	if k.tooLarge() {
		return
	}
	clone := batch.Clone()
	k.batches = append(k.batches, clone)
	k.room -= clone.Footprint() + 1
	if k.tooLarge() {
		k.batches = nil
	}
}

// addRest reads on for as long as there is room.
func (k *keptResult) addRest(result *session.Result) error {
	for !k.tooLarge() {
		batch, err := result.Next()
		if batch == nil || err != nil {
			k.complete = err == nil
			return err
		}
		k.add(batch)
	}
	return nil
}
