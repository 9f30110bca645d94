package catalog

import (
	"math"

	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/storage/codec"
)

// LiveView is what makes a view live. Such a view uses exactly one table, its source.
type LiveView struct {
	Tables    string     // what the names of its hidden tables begin with
	Reads     []ColumnID // of the source
	EventType types.Type
	Options   []LiveOption

	// What the query meant when it was defined.
	Zone            string
	FrameNavigation bool
	Functions       []*Function // that it calls, or that those call
	Created         int64       // microseconds since 1970
}

// LiveOption is an option as it was given.
type LiveOption struct{ Name, Value string }

func (l *LiveView) options() []codec.Option {
	return []codec.Option{
		codec.BoolOption(1, &l.FrameNavigation),
		codec.ListOption(2, &l.Functions, func(w *codec.Writer, f *Function) { f.Write(w) }, ReadFunction),
	}
}

func writeLiveView(w *codec.Writer, l *LiveView) {
	w.Text(l.Tables)
	codec.List(w, l.Reads, func(id ColumnID) { w.Uint(uint64(id)) })
	w.Type(l.EventType)
	codec.List(w, l.Options, func(option LiveOption) {
		w.Text(option.Name)
		w.Text(option.Value)
	})
	w.Text(l.Zone)
	w.Int(l.Created)
	w.Options(l.options())
}

func readLiveView(r *codec.Reader) *LiveView {
	l := &LiveView{Tables: r.Text()}
	l.Reads = codec.ReadList(r, func() ColumnID { return ColumnID(r.Count(math.MaxUint32)) })
	l.EventType = r.Type()
	l.Options = codec.ReadList(r, func() LiveOption { return LiveOption{Name: r.Text(), Value: r.Text()} })
	l.Zone, l.Created = r.Text(), r.Int()
	r.Options(l.options())
	return l
}
