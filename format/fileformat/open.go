package fileformat

import (
	"context"
	"slices"
	"strings"

	"github.com/minidb/minidb/format/fileformat/fileio"
	"github.com/minidb/minidb/format/fileformat/parquetfile"
	"github.com/minidb/minidb/format/fileformat/textfile"
	"github.com/minidb/minidb/internal/function"
	"github.com/minidb/minidb/internal/rowsource"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/internal/value/types"
	"github.com/minidb/minidb/internal/value/vector"
)

// inputs is the files that some paths name.
type inputs struct {
	name    string // the paths, as they were given
	sources []*fileio.Source
	// several means that the paths could name more than one file.
	several bool
}

func findInputs(ctx context.Context, env Env, paths []string) (*inputs, error) {
	in := &inputs{name: strings.Join(paths, ", "), several: len(paths) > 1}
	for _, path := range paths {
		names, err := fileio.Glob(env.Access, path)
		if err != nil {
			return nil, err
		}
		in.several = in.several || names[0] != path
		for _, name := range names {
			source, err := fileio.OpenSource(ctx, env.Access, name)
			if err != nil {
				return nil, err
			}
			in.sources = append(in.sources, source)
		}
	}
	return in, nil
}

func (in *inputs) names() []string {
	names := make([]string, len(in.sources))
	for i, source := range in.sources {
		names[i] = source.Name()
	}
	return names
}

// fileRelation is a relation of either kind of file.
type fileRelation interface {
	rowsource.Relation
	// OpenSome is Open for the files whose names are wanted.
	OpenSome(ctx context.Context, request rowsource.ScanRequest, wanted func(name string) bool) (rowsource.Reading, error)
	Progress() float64
}

// open returns the rows of the inputs, with the columns that their paths give.
func (s *settings) open(ctx context.Context, in *inputs) (fileRelation, error) {
	var folders []folderColumn
	if s.hive == textfile.Yes || s.hive == textfile.Detect && in.several {
		folders = findFolderColumns(in.names())
	}
	if len(folders) == 0 && s.fileName == "" {
		return s.openContents(ctx, in)
	}
	open := s.openWithFolders
	if s.text.Columns != nil {
		open = s.openDeclaredWithFolders
	}
	r, err := open(ctx, in, folders)
	if err != nil || s.fileName == "" {
		return r, err
	}
	if findField(r.fields, s.fileName) >= 0 {
		return nil, sqlerr.New(sqlerr.DuplicateColumn, "the file already has a column %q", s.fileName).
			WithHint("Give the option another name for its column, as in filename => 'source'.")
	}
	column := &pathColumn{Field: types.Field{Name: s.fileName, Type: types.Text}, values: map[string]vector.Value{}}
	for _, name := range in.names() {
		column.values[name] = vector.TextValue(strings.ToValidUTF8(name, "\uFFFD"))
	}
	r.insert(len(r.fields), column)
	return r, nil
}

// openWithFolders puts the folders' columns after those of the files. A column inside the files hides one of the same name.
func (s *settings) openWithFolders(ctx context.Context, in *inputs, folders []folderColumn) (*pathRelation, error) {
	contents := *s
	for _, folder := range folders {
		contents.text.OtherNames = append(contents.text.OtherNames, folder.name)
	}
	inner, err := contents.openContents(ctx, in)
	if err != nil {
		return nil, err
	}
	r := newPathRelation(inner)
	for _, folder := range folders {
		if findField(r.fields, folder.name) >= 0 {
			continue
		}
		field := types.Field{Name: folder.name, Type: s.text.DeclaredType(folder.name)}
		if field.Type == types.Unknown {
			field.Type = folder.detectType()
		}
		column, err := folder.typed(field, s.text.Zone)
		if err != nil {
			return nil, err
		}
		r.insert(len(r.fields), column)
	}
	return r, nil
}

// openDeclaredWithFolders gives exactly the declared columns: from the folders those that they name, and the rest from the files.
func (s *settings) openDeclaredWithFolders(ctx context.Context, in *inputs, folders []folderColumn) (*pathRelation, error) {
	contents := *s
	contents.text.Columns = []types.Field{}
	fromFolders := make([]*pathColumn, len(s.text.Columns))
	for place, field := range s.text.Columns {
		at := slices.IndexFunc(folders, func(folder folderColumn) bool { return strings.EqualFold(folder.name, field.Name) })
		if at < 0 || len(s.text.Columns) == 1 {
			contents.text.Columns = append(contents.text.Columns, field)
			continue
		}
		var err error
		if fromFolders[place], err = folders[at].typed(field, s.text.Zone); err != nil {
			return nil, err
		}
	}
	var inner fileRelation = &unopened{settings: &contents, inputs: in}
	if s.text.IgnoreErrors { // the rows that are left out are told of once, and now
		var err error
		if inner, err = contents.openContents(ctx, in); err != nil {
			return nil, err
		}
	}
	r := newPathRelation(inner)
	for place, column := range fromFolders {
		if column != nil {
			r.insert(place, column)
		}
	}
	return r, nil
}

func findField(fields []types.Field, name string) int {
	return slices.IndexFunc(fields, func(field types.Field) bool { return strings.EqualFold(field.Name, name) })
}

// openContents returns the rows of the inputs, and tells of those that on_error leaves out.
func (s *settings) openContents(ctx context.Context, in *inputs) (fileRelation, error) {
	if s.format == parquetFormat {
		return parquetfile.Open(ctx, in.name, in.sources, parquetfile.Options{
			Env: function.Env{Zone: s.text.Zone}, Columns: s.text.Columns, UnionByName: s.text.UnionByName, BinaryAsText: s.binaryAsText,
		})
	}
	relation, err := textfile.Open(ctx, in.name, in.sources, s.text)
	if err != nil {
		return nil, err
	}
	s.tellOfDoubts(ctx, relation)
	if !s.text.IgnoreErrors {
		return relation, nil
	}
	rejects, err := relation.FindRejects(ctx)
	if err != nil {
		return nil, err
	}
	return relation, s.report(rejects)
}

func (s *settings) tellOfDoubts(ctx context.Context, relation *textfile.Relation) {
	if s.notify == nil {
		return
	}
	for _, notice := range relation.Notices(ctx) {
		s.notify(notice)
	}
}

func (s *settings) report(rejects *textfile.Rejects) error {
	s.rejected += rejects.Count()
	switch {
	case s.rejectLimit > 0 && s.rejected > int64(s.rejectLimit):
		return sqlerr.New(sqlerr.InvalidTextRepresentation, "more rows than reject_limit (%d) would be left out", s.rejectLimit).
			WithDetail("%s.", rejects.Notice().Message)
	case rejects.Count() > 0 && s.notify != nil:
		s.notify(rejects.Notice())
	}
	return nil
}

// unopened is files whose columns were all declared. Nothing needs to be learned from them, so each scan opens only those that it wants.
type unopened struct {
	settings *settings
	inputs   *inputs
}

func (u *unopened) Name() string          { return u.inputs.name }
func (u *unopened) Fields() []types.Field { return u.settings.text.Columns }
func (u *unopened) Progress() float64     { return 0 }

func (u *unopened) EstimateRows() (rows int64) {
	for _, source := range u.inputs.sources {
		rows += source.Size() / textfile.UsualRowBytes
	}
	return rows
}

func (u *unopened) Open(ctx context.Context, request rowsource.ScanRequest) (rowsource.Reading, error) {
	return u.OpenSome(ctx, request, func(string) bool { return true })
}

func (u *unopened) OpenSome(ctx context.Context, request rowsource.ScanRequest, wanted func(string) bool) (rowsource.Reading, error) {
	some := *u.inputs
	some.sources = slices.DeleteFunc(slices.Clone(some.sources), func(source *fileio.Source) bool { return !wanted(source.Name()) })
	relation, err := u.settings.openContents(ctx, &some)
	if err != nil {
		return nil, err
	}
	return relation.Open(ctx, request)
}
