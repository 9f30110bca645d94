package ast

// CommentTarget is the kind of thing that a Comment is on.
type CommentTarget uint8

// The targets.
const (
	OnRelation CommentTarget = iota // a table or a view
	OnColumn
	OnConstraint
	OnIndex
	OnFunction
)

// Comment is COMMENT ON. An empty text removes the comment.
type Comment struct {
	Loc
	Target   CommentTarget
	Kind     ObjectKind // of OnRelation
	Name     ObjectName // of the relation or the index
	Part     Ident      // the column or the constraint
	Function *FunctionRef
	Text     string
}

func (*Comment) statement() {}
