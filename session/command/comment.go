package command

import (
	"slices"

	"github.com/minidb/minidb/analyze"
	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
	"github.com/minidb/minidb/storage/catalog"
)

func (c *Command) comment(comment *ast.Comment) error {
	switch comment.Target {
	case ast.OnFunction:
		return c.commentOnFunction(comment.Function, comment.Text)
	case ast.OnIndex:
		index, err := c.claimIndex(comment.Name, false, "COMMENT")
		if err != nil {
			return err
		}
		*index.comment = comment.Text
		return c.store(index.table)
	}
	target, err := c.claim(comment.Name, "COMMENT")
	if err != nil {
		return err
	}
	kind := comment.Kind
	if comment.Target == ast.OnColumn || kind == ast.ViewObject && target.isLive() {
		kind = target.kind()
	}
	if err := c.expect(target, kind, comment.Name); err != nil {
		return err
	}
	if target.view != nil {
		return c.commentOnView(*target.view, comment)
	}
	def := target.table.Clone()
	text, err := commentField(def, comment)
	if err != nil {
		return err
	}
	*text = comment.Text
	return c.store(def)
}

// commentField returns where in a table's definition a comment goes.
func commentField(def *catalog.Table, comment *ast.Comment) (*string, error) {
	switch comment.Target {
	case ast.OnRelation:
		return &def.Comment, nil
	case ast.OnColumn:
		place, err := findColumn(def, comment.Part)
		return &def.Columns[place].Comment, err
	}
	name := comment.Part.Name
	if i := slices.IndexFunc(def.Checks, func(check catalog.Check) bool { return check.Name == name }); i >= 0 {
		return &def.Checks[i].Comment, nil
	}
	if i := slices.IndexFunc(def.Keys, func(key catalog.Key) bool { return key.Name == name && !key.IndexOnly }); i >= 0 {
		return &def.Keys[i].Comment, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, "constraint %q for table %q does not exist", name, def.Name).
		At(comment.Part.Pos()).Suggest(name, constraintNames(def))
}

func (c *Command) commentOnView(view catalog.View, comment *ast.Comment) error {
	if comment.Target == ast.OnRelation {
		view.Comment = comment.Text
		return c.Tx.PutView(&view)
	}
	place := analyze.MatchName(comment.Part, view.Columns)
	if place < 0 {
		return errNoColumn(view.Name, comment.Part, view.Columns)
	}
	comments := make([]string, len(view.Columns))
	copy(comments, view.ColumnComments)
	comments[place] = comment.Text
	view.ColumnComments = comments
	return c.Tx.PutView(&view)
}

func (c *Command) commentOnFunction(ref *ast.FunctionRef, text string) error {
	if err := c.claimFunctionName(ref.Name, "COMMENT"); err != nil {
		return err
	}
	found, err := c.findFunction(ref)
	if err != nil {
		return sqlerr.Locate(err, ref.Pos())
	}
	commented := *found
	commented.Comment = text
	return c.Tx.PutFunction(&commented)
}
