package sysview

import (
	"cmp"
	_ "embed"
	"regexp"
	"slices"
	"sync"

	"github.com/minidb/minidb/analyze"
)

var (
	//go:embed pg_catalog.sql
	catalogSQL string
	//go:embed information_schema.sql
	informationSQL string
)

// builtin is a name in a system schema: a relation, or else a view.
type builtin struct {
	schema, name string
	relation     *definition
	query        string
}

var builtins = sync.OnceValue(func() (list []builtin) {
	for _, d := range slices.Concat(catalogRelations, poolRelations, activityRelations, []*definition{procedureRelation}) {
		list = append(list, builtin{schema: catalogSchema, name: d.name, relation: d})
	}
	// The first statement of a process may come here, and need not wait for every view to be parsed.
	for _, view := range regexp.MustCompile(`CREATE VIEW (\w+)\.(\w+) AS([^;]+);`).FindAllStringSubmatch(catalogSQL+informationSQL, -1) {
		list = append(list, builtin{schema: view[1], name: view[2], query: view[3]})
	}
	return list
})

func find(schema, name string) *builtin {
	list, schema := builtins(), cmp.Or(schema, catalogSchema)
	if at := slices.IndexFunc(list, func(b builtin) bool { return b.name == name && b.schema == schema }); at >= 0 {
		return &list[at]
	}
	return nil
}

// Exists reports whether a name is that of a built-in view. The schema is empty unless one was written.
func Exists(schema, name string) bool { return find(schema, name) != nil }

// Names lists the built-in views that a schema, or the lack of one, reaches.
func Names(schema string) []string {
	var names []string
	for _, b := range builtins() {
		if b.schema == cmp.Or(schema, catalogSchema) {
			names = append(names, b.name)
		}
	}
	return names
}

// Table returns a built-in view, or nil.
func (s *Source) Table(schema, name string) *analyze.Table {
	switch b := find(schema, name); {
	case b == nil:
		return nil
	case b.relation != nil:
		return &analyze.Table{Schema: b.schema, Name: name, Relation: s.relation(b.relation)}
	default:
		return &analyze.Table{Schema: b.schema, Name: name, View: &analyze.View{SQL: b.query}}
	}
}
