package ast

// CreateFunction is CREATE FUNCTION, in the language SQL. It has either Return or Body.
type CreateFunction struct {
	Loc
	Name      ObjectName
	OrReplace bool
	Params    []*Parameter
	Result    *TypeName
	Strict    bool
	Return    Expr
	Body      *Literal // the text after AS
	Source    Source   // of the whole statement
}

// Parameter is a parameter of a function. Its name and its default are optional.
type Parameter struct {
	Loc
	Name    Ident
	Type    *TypeName
	Default Expr
}

// DropFunction is DROP FUNCTION.
type DropFunction struct {
	Loc
	IfExists  bool
	Functions []*FunctionRef
	Cascade   bool
}

// FunctionRef names a function, and perhaps tells it from the others of its name.
type FunctionRef struct {
	Loc
	Name      ObjectName
	HasParams bool
	Params    []*Parameter
}

func (*CreateFunction) statement() {}
func (*DropFunction) statement()   {}
