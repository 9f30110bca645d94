// The grammar of minidb's SQL. Run `go generate ./parser` after changing it; a conflict is an error.
//
// Actions only build positioned nodes. No symbol has a declared type, so $1 is the whole stack entry:
// $1.pos is where the symbol begins, and accessors such as $1.expr() read its node (parser/symbol.go).
// The variable p is the parser. An empty rule that is read must set $$.node, or an old value stays there.
// `return p.unsupported(...)` ends the parse; other errors are recorded and end it at the next token.

%{
package parser

import (
	"strings"

	"github.com/minidb/minidb/internal/sqlerr"
	"github.com/minidb/minidb/parser/ast"
)
%}

%union {
	node     any
	pos, end sqlerr.Pos // of the symbol's first token
	chain    int32      // infix operators applied so far, to refuse an endless chain early
}

%token IDENT STRING INTEGER DECIMAL PARAM OP COMPARE TYPECAST ARROW INVALID
%token OPEN_EXCLUSION CLOSE_EXCLUSION
%token GOAL_STATEMENT GOAL_EXPR GOAL_TYPE

// Words that are tokens only in a certain company (parser/phrase.go), and otherwise ordinary names.
%token ASOF AT_LOCAL AT_TIME_ZONE BIT_VARYING CHARACTER_VARYING DOUBLE_PRECISION FILTER GROUPING_SETS IF_EXISTS IF_NOT_EXISTS
%token MATCH_RECOGNIZE NOT_BETWEEN NOT_ILIKE NOT_IN NOT_LIKE NOT_SIMILAR_TO NULLS_FIRST NULLS_LAST
%token OPERATOR PATTERN_OPEN PERMUTE RUNNING_OR_FINAL SIMILAR_TO VALUE_FUNCTION
%token INNER_NULL_TREATMENT NULL_TREATMENT WITHIN_GROUP WITHOUT_TIME_ZONE WITH_ORDINALITY WITH_TIME_ZONE

// The lexer learns its keywords from the next two lists, so their markers and order matter.
%token UNRESERVED_KEYWORDS
%token ABORT ADD AFTER ALTER ALWAYS BEGIN BY CASCADE CHAIN CHARACTERISTICS CHECKPOINT CLUSTER COMMIT COMMITTED
%token CONFLICT CONTINUE COPY CURRENT CYCLE DATA DAY DEALLOCATE DEFINE DELETE DESCRIBE DISCARD DROP EMPTY ESCAPE EXCLUDE
%token EXECUTE EXISTS EXPLAIN EXTRACT FIRST FOLLOWING FORCE GENERATED GLOBAL GROUPS HOUR IDENTITY INHERITS INITIAL INSERT
%token INTERVAL ISOLATION KEY LAST LEVEL LOCAL MATCH MATCHES MATERIALIZED MEASURES MINUTE MONTH NEXT NO NOTHING
%token OMIT ONE OTHERS OVER OVERLAY OVERRIDING PARTITION PAST PATTERN PER POSITION PRECEDING PREPARE QUALIFY RANGE
%token READ RECURSIVE RELEASE RENAME REPEATABLE REPLACE RESET RESTART RESTRICT ROLLBACK ROW ROWS SAVEPOINT SEARCH
%token SECOND SEEK SERIALIZABLE SESSION SET SHOW SKIP START SUBSET SUBSTRING TEMP TEMPORARY TIES TIME TIMEOUT
%token TIMESTAMP TRANSACTION TRIM TRUNCATE TRY_CAST TYPE UNBOUNDED UNCOMMITTED UNKNOWN UNLOGGED UNMATCHED UPDATE VACUUM
%token VIEW WITHIN WORK WRITE YEAR ZONE
%token ADVANCE LIVE SUBSCRIBE WAIT
%token CLOSE CURSOR DECLARE MOVE
%token FUNCTION RETURN RETURNS
%token COMMENT CONCURRENTLY INDEX LOCK LOCKED MODE NOWAIT OF SHARE
%token RESERVED_KEYWORDS
%token ALL ANALYSE ANALYZE AND ANY ARRAY AS ASC ASYMMETRIC BETWEEN BOTH CASE CAST CHECK COLLATE COLUMN CONSTRAINT
%token CREATE CROSS DEFAULT DEFERRABLE DESC DISTINCT DO ELSE END EXCEPT FALSE FETCH FOR FOREIGN FREEZE FROM FULL GROUP
%token HAVING ILIKE IN INNER INTERSECT INTO IS ISNULL JOIN LATERAL LEADING LEFT LIKE LIMIT NATURAL NOT NOTNULL NULL
%token OFFSET ON ONLY OR ORDER OUTER OVERLAPS PLACING PRIMARY REFERENCES RETURNING RIGHT SELECT SIMILAR SOME
%token SYMMETRIC TABLE TABLESAMPLE THEN TO TRAILING TRUE UNION UNIQUE USING VALUES VARIADIC VERBOSE WHEN WHERE
%token WINDOW WITH
%token END_OF_KEYWORDS

// Precedence, lowest first. The operators' is PostgreSQL's.
%nonassoc VALUES SET QUALIFY
%left UNION EXCEPT
%left INTERSECT
%left OR
%left AND
%right NOT
%nonassoc IS ISNULL NOTNULL
%nonassoc '=' COMPARE
%nonassoc BETWEEN IN LIKE ILIKE SIMILAR_TO NOT_BETWEEN NOT_IN NOT_LIKE NOT_ILIKE NOT_SIMILAR_TO
%nonassoc ESCAPE
// These levels settle whether a word is a name or begins a clause: in SKIP TO LAST PATTERN (...) the
// variable is LAST, UNBOUNDED PRECEDING is no column, and a window's base is not named ROWS.
%nonassoc PATTERN_OPEN CONCURRENTLY
%nonassoc UNBOUNDED FIRST LAST
%nonassoc PRECEDING FOLLOWING PARTITION RANGE ROWS GROUPS MEASURES AFTER INITIAL SEEK SUBSET DEFINE OVER
%left OP OPERATOR
%left '+' '-'
%left '*' '/' '%'
%left '^'
%left AT_TIME_ZONE AT_LOCAL
%left COLLATE
%right UNARY
%left '[' ']'
%left '(' ')'
%left TYPECAST
%left JOIN CROSS LEFT FULL RIGHT INNER NATURAL ASOF

%%

goal:
	GOAL_STATEMENT semicolons { p.result = nil }
|	GOAL_STATEMENT semicolons statement semicolons { p.result = $3.node }
|	GOAL_EXPR expr            { p.result = $2.node }
|	GOAL_TYPE type            { p.result = $2.node }

semicolons:
	/* empty */
|	semicolons ';'

statement:
	explainable
|	explain
|	describe
|	copy
|	create_table
|	create_view
|	create_function
|	drop_function
|	index_statement
|	comment
|	lock
|	live_statement
|	drop
|	alter
|	prepare
|	cursor
|	setting
|	transaction
|	maintenance

explainable:
	preparable
|	create_table_as
|	create_live_view
|	execute

preparable:
	query
|	change

/* Queries */

query:
	bare_query          %prec UNARY { $$.node = p.withLocking($1.query()) }
|	parenthesised_query %prec UNARY { $$.node = p.withLocking($1.query()) }

parenthesised_query:
	'(' bare_query ')'          { $$.node = $2.node }
|	'(' parenthesised_query ')' { $$.node = $2.node }

bare_query:
	query_body
|	query_term query_tail      { $$.node = p.extendQuery(nil, $1.query(), $2.query()) }
|	with query_term            { $$.node = p.extendQuery($1.with(), $2.query(), &ast.Query{}) }
|	with query_term query_tail { $$.node = p.extendQuery($1.with(), $2.query(), $3.query()) }

query_term:
	query_body
|	parenthesised_query

query_body:
	select                                      { $$.node = queryOf(as[*ast.Select]($1)) }
|	VALUES value_rows                           { $$.node = queryOf(&ast.Values{Loc: $1.loc(), Rows: as[[][]ast.Expr]($2)}) }
|	TABLE table_name                            { $$.node = selectAll($1, tableRef($2, ast.Ident{})) }
|	query_term UNION set_quantifier query_term  { $$.node = setOperation(ast.Union, $1, $2, $3, $4) }
|	query_term EXCEPT set_quantifier query_term { $$.node = setOperation(ast.Except, $1, $2, $3, $4) }
|	query_term INTERSECT set_quantifier query_term { $$.node = setOperation(ast.Intersect, $1, $2, $3, $4) }

value_rows:
	expr                { $$.node = [][]ast.Expr{p.valueRow($1)} }
|	value_rows ',' expr { $$.node = append(as[[][]ast.Expr]($1), p.valueRow($3)) }

set_quantifier:
	/* empty */ { $$.node = false }
|	DISTINCT    { $$.node = false }
|	ALL         { $$.node = true }

select:
	select_head opt_from opt_where opt_group_by opt_having opt_windows opt_qualify
	{
		s := as[*ast.Select]($1)
		s.From, s.Where, s.GroupBy, s.Having = $2.tables(), $3.expr(), $4.exprs(), $5.expr()
		s.Windows, s.Qualify = as[[]*ast.NamedWindow]($6), $7.expr()
	}
|	SELECT opt_from opt_where opt_group_by opt_having
	{ $$.node = &ast.Select{Loc: $1.loc(), From: $2.tables(), Where: $3.expr(), GroupBy: $4.exprs(), Having: $5.expr()} }
|	select_head INTO { return p.unsupportedWithHint($2, "SELECT INTO", "Use CREATE TABLE name AS SELECT.") }

select_head:
	SELECT select_list          { $$.node = &ast.Select{Loc: $1.loc(), Items: $2.items()} }
|	SELECT ALL select_list      { $$.node = &ast.Select{Loc: $1.loc(), Items: $3.items()} }
|	SELECT DISTINCT select_list { $$.node = &ast.Select{Loc: $1.loc(), Distinct: true, Items: $3.items()} }
|	SELECT DISTINCT ON '(' expr_list ')' select_list
	{ $$.node = &ast.Select{Loc: $1.loc(), Distinct: true, DistinctOn: $5.exprs(), Items: $7.items()} }

select_list:
	select_item                 { $$.node = list[*ast.SelectItem]($1) }
|	select_list ',' select_item { $$.node = extend[*ast.SelectItem]($1, $3) }

select_item:
	expr            { $$.node = &ast.SelectItem{Loc: $1.loc(), Expr: $1.expr()} }
|	expr AS label   { $$.node = &ast.SelectItem{Loc: $1.loc(), Expr: $1.expr(), Alias: p.ident($3)} }
|	expr bare_label { $$.node = &ast.SelectItem{Loc: $1.loc(), Expr: $1.expr(), Alias: p.ident($2)} }
|	'*'             { $$.node = &ast.SelectItem{Loc: $1.loc(), Expr: &ast.Star{Loc: $1.loc()}} }
|	'*' EXCLUDE excluded  { $$.node = p.excluding($1, &ast.Star{Loc: $1.loc()}, $3.exprs()) }
|	expr EXCLUDE excluded { $$.node = p.excluding($1, $1.expr(), $3.exprs()) }

excluded:
	'(' expr_list ')' { $$.node = $2.node }
|	IDENT             { $$.node = []ast.Expr{&ast.ColumnRef{Loc: $1.loc(), Name: p.ident($1)}} }

opt_where:
	/* empty */ { $$.node = nil }
|	WHERE expr  { $$.node = $2.node }

opt_group_by:
	/* empty */                  { $$.node = nil }
|	GROUP BY group_list          { $$.node = $3.node }
|	GROUP BY ALL %prec UNARY     { $$.node = []ast.Expr{&ast.GroupingSets{Loc: $3.loc(), Kind: ast.AllOutputs}} }
|	GROUP BY ALL group_list      { $$.node = $4.node }
|	GROUP BY DISTINCT group_list { $$.node = []ast.Expr{&ast.GroupingSets{Loc: $3.loc(), Kind: ast.DistinctSets, Items: $4.exprs()}} }

group_list:
	group_item                { $$.node = list[ast.Expr]($1) }
|	group_list ',' group_item { $$.node = extend[ast.Expr]($1, $3) }

group_item:
	expr                             { $$.node = groupItem($1.expr()) }
|	'(' ')'                          { $$.node = &ast.Row{Loc: $1.loc()} }
|	GROUPING_SETS '(' group_list ')' { $$.node = &ast.GroupingSets{Loc: $1.loc(), Items: $3.exprs()} }

opt_having:
	/* empty */ { $$.node = nil }
|	HAVING expr { $$.node = $2.node }

opt_qualify:
	/* empty */  { $$.node = nil }
|	QUALIFY expr { $$.node = $2.node }

// A tail is a Query that has only ORDER BY and limits.
query_tail:
	order_by                { $$.node = &ast.Query{OrderBy: $1.order()} }
|	order_by locking        { $$.node = &ast.Query{OrderBy: $1.order()} }
|	order_by locked_limits  { $2.query().OrderBy = $1.order(); $$.node = $2.node }
|	locking                 { $$.node = &ast.Query{} }
|	locked_limits

locked_limits:
	limits
|	limits locking
|	locking limits { $$.node = $2.node }

locking: lock_clause | locking lock_clause

// One transaction writes at a time, so there are no locked rows to skip once it is this one's turn.
lock_clause:
	FOR lock_strength locked_tables opt_nowait  { p.lockRows($1, $4.flag()) }
|	FOR lock_strength locked_tables SKIP LOCKED { p.lockRows($1, false) }

lock_strength: UPDATE | NO KEY UPDATE | SHARE | KEY SHARE
locked_tables: /* empty */ | OF object_names

limits:
	limit
|	offset       { $$.node = &ast.Query{Offset: $1.expr()} }
|	limit offset { $1.query().Offset = $2.expr() }
|	offset limit { $2.query().Offset = $1.expr(); $$.node = $2.node }

limit:
	LIMIT expr { $$.node = &ast.Query{Limit: $2.expr()} }
|	LIMIT ALL  { $$.node = &ast.Query{Limit: literal($2, ast.NullLiteral, "")} }
|	FETCH first_or_next fetch_count row_or_rows only_or_ties
	{ $$.node = &ast.Query{Limit: $3.expr(), WithTies: $5.flag()} }
|	FETCH first_or_next row_or_rows only_or_ties
	{ $$.node = &ast.Query{Limit: literal($1, ast.IntegerLiteral, "1"), WithTies: $4.flag()} }

fetch_count:
	primary
|	signed_number

offset:
	OFFSET expr             { $$.node = $2.node }
|	OFFSET expr row_or_rows { $$.node = $2.node }

first_or_next: FIRST | NEXT
row_or_rows: ROW | ROWS

only_or_ties:
	ONLY      { $$.node = false }
|	WITH TIES { $$.node = true }

opt_order_by:
	/* empty */ { $$.node = nil }
|	order_by

order_by:
	ORDER BY order_list { $$.node = $3.node }

order_list:
	order_item                { $$.node = list[*ast.OrderItem]($1) }
|	order_list ',' order_item { $$.node = extend[*ast.OrderItem]($1, $3) }

order_item:
	expr direction nulls_order
	{ $$.node = &ast.OrderItem{Loc: $1.loc(), Expr: $1.expr(), Desc: $2.flag(), Nulls: as[ast.NullsOrder]($3)} }

direction:
	/* empty */    { $$.node = false }
|	ASC            { $$.node = false }
|	DESC           { $$.node = true }
|	USING operator { $$.node = p.sortsDescending($2) }

nulls_order:
	/* empty */ { $$.node = ast.NullsDefault }
|	NULLS_FIRST { $$.node = ast.NullsFirst }
|	NULLS_LAST  { $$.node = ast.NullsLast }

with:
	WITH common_tables           { $$.node = &ast.With{Loc: $1.loc(), Tables: as[[]*ast.CommonTable]($2)} }
|	WITH RECURSIVE common_tables { $$.node = &ast.With{Loc: $1.loc(), Recursive: true, Tables: as[[]*ast.CommonTable]($3)} }

common_tables:
	common_table                   { $$.node = list[*ast.CommonTable]($1) }
|	common_tables ',' common_table { $$.node = extend[*ast.CommonTable]($1, $3) }

common_table:
	name opt_columns AS materialization common_query opt_traversal opt_cycle
	{
		$$.node = &ast.CommonTable{
			Loc: $1.loc(), Name: p.ident($1), Columns: $2.idents(),
			Materialization: as[ast.Materialization]($4), Query: $5.query(),
			Traversal: as[*ast.Traversal]($6), Cycle: as[*ast.Cycle]($7),
		}
	}

common_query:
	'(' query ')'  { $$.node = $2.node }
|	'(' change ')' { return p.unsupported($2, "a data-modifying statement in WITH") }

opt_traversal:
	/* empty */ { $$.node = nil }
|	SEARCH IDENT FIRST BY column_list SET name
	{ $$.node = &ast.Traversal{Loc: $1.loc(), BreadthFirst: p.isBreadth($2), By: $5.idents(), Column: p.ident($7)} }

opt_cycle:
	/* empty */ { $$.node = nil }
|	CYCLE column_list SET name cycle_marks USING name
	{
		c := as[*ast.Cycle]($5)
		c.Loc, c.By, c.Mark, c.Path = $1.loc(), $2.idents(), p.ident($4), p.ident($7)
		$$.node = c
	}

cycle_marks:
	/* empty */                  { $$.node = &ast.Cycle{} }
|	TO constant DEFAULT constant { $$.node = &ast.Cycle{Marked: $2.expr(), Unmarked: $4.expr()} }

materialization:
	/* empty */      { $$.node = ast.MaterializationUnspecified }
|	MATERIALIZED     { $$.node = ast.Materialized }
|	NOT MATERIALIZED { $$.node = ast.NotMaterialized }

/* FROM */

opt_from:
	/* empty */     { $$.node = nil }
|	FROM table_list { $$.node = $2.node }

table_list:
	table                { $$.node = list[ast.TableExpr]($1) }
|	table_list ',' table { $$.node = extend[ast.TableExpr]($1, $3) }

table:
	table_primary
|	table CROSS JOIN table                    { $$.node = join(&ast.Join{}, ast.CrossJoin, $1, $2, $4) }
|	table JOIN table join_condition           { $$.node = join(as[*ast.Join]($4), ast.InnerJoin, $1, $2, $3) }
|	table join_kind JOIN table join_condition { $$.node = join(as[*ast.Join]($5), as[ast.JoinKind]($2), $1, $2, $4) }
|	table NATURAL JOIN table                  { $$.node = join(&ast.Join{Natural: true}, ast.InnerJoin, $1, $2, $4) }
|	table NATURAL join_kind JOIN table        { $$.node = join(&ast.Join{Natural: true}, as[ast.JoinKind]($3), $1, $2, $5) }
|	table ASOF JOIN table join_condition      { $$.node = p.asOfJoin(as[*ast.Join]($5), ast.InnerJoin, $1, $2, $4) }
|	table ASOF join_kind JOIN table join_condition
	{ $$.node = p.asOfJoin(as[*ast.Join]($6), as[ast.JoinKind]($3), $1, $2, $5) }

join_kind:
	INNER           { $$.node = ast.InnerJoin }
|	LEFT opt_outer  { $$.node = ast.LeftJoin }
|	RIGHT opt_outer { $$.node = ast.RightJoin }
|	FULL opt_outer  { $$.node = ast.FullJoin }

opt_outer: /* empty */ | OUTER

join_condition:
	ON expr               { $$.node = &ast.Join{On: $2.expr()} }
|	USING columns         { $$.node = &ast.Join{Using: $2.idents()} }
|	USING columns AS name { $$.node = &ast.Join{Using: $2.idents(), UsingAlias: p.ident($4)} }

table_primary:
	table_name opt_alias          { $$.node = &ast.TableRef{Loc: $1.loc(), Name: $1.objectName(), Alias: $2.alias()} }
|	STRING opt_alias              { $$.node = &ast.FileRef{Loc: $1.loc(), Path: $1.literal().Text, Alias: $2.alias()} }
|	PARAM opt_alias               { $$.node = &ast.FileRef{Loc: $1.loc(), Param: as[*ast.Param]($1), Alias: $2.alias()} }
|	parenthesised_query opt_alias { $$.node = &ast.DerivedTable{Loc: $1.loc(), Query: $1.query(), Alias: $2.alias()} }
|	LATERAL parenthesised_query opt_alias
	{ $$.node = &ast.DerivedTable{Loc: $1.loc(), Lateral: true, Query: $2.query(), Alias: $3.alias()} }
|	table_function
|	LATERAL table_function        { $$.node = $2.node }
|	'(' table ')' opt_alias       { $$.node = withAlias($2.table(), $4.alias()) }
|	match_recognize
|	table_primary TABLESAMPLE     { return p.unsupported($2, "TABLESAMPLE") }
|	VALUE_FUNCTION                { return p.unsupported($1, strings.ToUpper(p.text($1))+" in FROM") }
|	CAST                          { return p.unsupported($1, "CAST in FROM") }
|	ROWS FROM                     { return p.unsupported($1, "ROWS FROM") }

table_function:
	plain_call opt_alias                    { $$.node = &ast.TableFunction{Loc: $1.loc(), Call: $1.call(), Alias: $2.alias()} }
|	plain_call AS name '(' record_columns ')'    { $$.node = recordCall($1, $5, &ast.Alias{Loc: $3.loc(), Name: p.ident($3)}) }
|	plain_call bare_alias '(' record_columns ')' { $$.node = recordCall($1, $4, &ast.Alias{Loc: $2.loc(), Name: p.ident($2)}) }
|	plain_call AS '(' record_columns ')'         { $$.node = recordCall($1, $4, nil) }
|	plain_call WITH_ORDINALITY opt_alias
	{ $$.node = &ast.TableFunction{Loc: $1.loc(), Call: $1.call(), Ordinality: true, Alias: $3.alias()} }

record_columns:
	record_column                    { $$.node = list[*ast.ColumnDef]($1) }
|	record_columns ',' record_column { $$.node = extend[*ast.ColumnDef]($1, $3) }

record_column:
	column_name type { $$.node = &ast.ColumnDef{Loc: $1.loc(), Name: p.ident($1), Type: as[*ast.TypeName]($2)} }

opt_alias:
	/* empty */ %prec UNARY { $$.node = nil }
|	AS name opt_columns     { $$.node = &ast.Alias{Loc: $2.loc(), Name: p.ident($2), Columns: $3.idents()} }
|	bare_alias opt_columns  { $$.node = &ast.Alias{Loc: $1.loc(), Name: p.ident($1), Columns: $2.idents()} }

/* Windows */

opt_windows:
	/* empty */          { $$.node = nil }
|	WINDOW named_windows { $$.node = $2.node }

named_windows:
	named_window                   { $$.node = list[*ast.NamedWindow]($1) }
|	named_windows ',' named_window { $$.node = extend[*ast.NamedWindow]($1, $3) }

named_window:
	name AS window { $$.node = &ast.NamedWindow{Loc: $1.loc(), Name: p.ident($1), Window: as[*ast.Window]($3)} }

over:
	OVER name   { $$.node = &ast.Window{Loc: $2.loc(), Base: p.ident($2), Reference: true} }
|	OVER window { $$.node = $2.node }

window:
	'(' opt_base_window opt_partition_by opt_order_by opt_measures opt_frame recognition ')'
	{
		$$.node = &ast.Window{
			Loc: $1.loc(), Base: as[ast.Ident]($2), PartitionBy: $3.exprs(), OrderBy: $4.order(),
			Frame: as[*ast.Frame]($6), Recognition: p.windowRecognition($5, $7, $8),
		}
	}

opt_base_window:
	/* empty */ %prec OP { $$.node = nil }
|	name                 { $$.node = p.ident($1) }

opt_partition_by:
	/* empty */            { $$.node = nil }
|	PARTITION BY expr_list { $$.node = $3.node }

opt_frame:
	/* empty */ { $$.node = nil }
|	frame_unit frame_bound frame_exclusion
	{ $$.node = p.frame($1, as[ast.FrameBound]($2), ast.FrameBound{Loc: $2.loc(), Kind: ast.CurrentRow}, $3) }
|	frame_unit BETWEEN frame_bound AND frame_bound frame_exclusion
	{ $$.node = p.frame($1, as[ast.FrameBound]($3), as[ast.FrameBound]($5), $6) }

frame_unit:
	ROWS   { $$.node = ast.Rows }
|	RANGE  { $$.node = ast.Range }
|	GROUPS { $$.node = ast.Groups }

frame_bound:
	UNBOUNDED PRECEDING { $$.node = ast.FrameBound{Loc: $1.loc(), Kind: ast.UnboundedPreceding} }
|	expr PRECEDING      { $$.node = ast.FrameBound{Loc: $1.loc(), Kind: ast.Preceding, Offset: $1.expr()} }
|	CURRENT ROW         { $$.node = ast.FrameBound{Loc: $1.loc(), Kind: ast.CurrentRow} }
|	expr FOLLOWING      { $$.node = ast.FrameBound{Loc: $1.loc(), Kind: ast.Following, Offset: $1.expr()} }
|	UNBOUNDED FOLLOWING { $$.node = ast.FrameBound{Loc: $1.loc(), Kind: ast.UnboundedFollowing} }

frame_exclusion:
	/* empty */         { $$.node = ast.ExcludeNoOthers }
|	EXCLUDE NO OTHERS   { $$.node = ast.ExcludeNoOthers }
|	EXCLUDE CURRENT ROW { $$.node = ast.ExcludeCurrentRow }
|	EXCLUDE GROUP       { $$.node = ast.ExcludeGroup }
|	EXCLUDE TIES        { $$.node = ast.ExcludeTies }

/* Row pattern recognition */

match_recognize:
	table_primary MATCH_RECOGNIZE '(' opt_partition_by opt_order_by opt_measures output recognition ')' opt_alias
	{
		m := as[*ast.MatchRecognize]($7)
		m.Loc, m.Input, m.PartitionBy, m.OrderBy = $2.loc(), $1.table(), $4.exprs(), $5.order()
		m.Recognition, m.Alias = p.recognition($6, $8, $9), $10.alias()
		$$.node = m
	}

opt_measures:
	/* empty */       { $$.node = nil }
|	MEASURES measures { $$.node = $2.node }

measures:
	measure              { $$.node = list[*ast.Measure]($1) }
|	measures ',' measure { $$.node = extend[*ast.Measure]($1, $3) }

measure:
	expr AS label { $$.node = &ast.Measure{Loc: $1.loc(), Expr: $1.expr(), Name: p.ident($3)} }

output:
	/* empty */                             { $$.node = &ast.MatchRecognize{} }
|	rows_per_match                          { $$.node = &ast.MatchRecognize{Output: as[ast.RowsPerMatch]($1)} }
|	rows_per_match SHOW TIMEOUT MATCHES     { $$.node = &ast.MatchRecognize{Output: as[ast.RowsPerMatch]($1), Timeouts: true} }
|	ALL ROWS PER MATCH                      { $$.node = &ast.MatchRecognize{Output: ast.AllRowsShowEmpty} }
|	ALL ROWS PER MATCH SHOW TIMEOUT MATCHES { $$.node = &ast.MatchRecognize{Output: ast.AllRowsShowEmpty, Timeouts: true} }

rows_per_match:
	ONE ROW PER MATCH                      { $$.node = ast.OneRowPerMatch }
|	ALL ROWS PER MATCH SHOW EMPTY MATCHES  { $$.node = ast.AllRowsShowEmpty }
|	ALL ROWS PER MATCH OMIT EMPTY MATCHES  { $$.node = ast.AllRowsOmitEmpty }
|	ALL ROWS PER MATCH WITH UNMATCHED ROWS { $$.node = ast.AllRowsWithUnmatched }

// Every clause is optional here, so that a missing one gets a better error than "syntax error".
recognition:
	opt_skip opt_search opt_pattern opt_subsets opt_definitions
	{
		r := as[*ast.Recognition]($3)
		r.Skip, r.Search = as[ast.Skip]($1), as[ast.Search]($2)
		r.Subsets, r.Definitions = as[[]*ast.Subset]($4), as[[]*ast.Definition]($5)
		$$.node = r
	}

opt_skip:
	/* empty */                    { $$.node = nil }
|	AFTER MATCH SKIP PAST LAST ROW { $$.node = ast.Skip{Loc: $1.loc(), Kind: ast.SkipPastLastRow} }
|	AFTER MATCH SKIP TO NEXT ROW   { $$.node = ast.Skip{Loc: $1.loc(), Kind: ast.SkipToNextRow} }
|	AFTER MATCH SKIP TO FIRST name { $$.node = ast.Skip{Loc: $1.loc(), Kind: ast.SkipToFirst, Variable: p.ident($6)} }
|	AFTER MATCH SKIP TO LAST name  { $$.node = ast.Skip{Loc: $1.loc(), Kind: ast.SkipToLast, Variable: p.ident($6)} }
|	AFTER MATCH SKIP TO name       { $$.node = ast.Skip{Loc: $1.loc(), Kind: ast.SkipToLast, Variable: p.ident($5)} }

opt_search:
	/* empty */ { $$.node = nil }
|	INITIAL     { $$.node = ast.Search{Loc: $1.loc(), Mode: ast.Initial} }
|	SEEK        { $$.node = ast.Search{Loc: $1.loc(), Mode: ast.Seek} }

opt_pattern:
	/* empty */                         { $$.node = &ast.Recognition{} }
|	open_pattern pattern ')' opt_within { $$.node = &ast.Recognition{Loc: $1.loc(), Pattern: $2.pattern(), Within: $4.expr()} }

// This is reduced without a look-ahead token, so the lexer changes its rules in time.
open_pattern:
	PATTERN_OPEN '(' { p.scanner.patternDepth = 1 }

opt_within:
	/* empty */ { $$.node = nil }
|	WITHIN expr { $$.node = $2.node }

pattern:
	alternatives { $$.node = alternation($1) }

alternatives:
	sequence                  { $$.node = []ast.Pattern{sequence($1)} }
|	alternatives '|' sequence { $$.node = append($1.patterns(), sequence($3)) }

sequence:
	factor          { $$.node = list[ast.Pattern]($1) }
|	sequence factor { $$.node = extend[ast.Pattern]($1, $2) }

factor:
	atom
|	atom quantifier     { $$.node = repeat($1, $2, false) }
|	atom quantifier '?' { $$.node = repeat($1, $2, true) }

atom:
	IDENT                                  { $$.node = &ast.PatternVariable{Loc: $1.loc(), Name: p.ident($1)} }
|	'^'                                    { $$.node = &ast.PatternAnchor{Loc: $1.loc()} }
|	'$'                                    { $$.node = &ast.PatternAnchor{Loc: $1.loc(), End: true} }
|	'(' ')'                                { $$.node = &ast.PatternEmpty{Loc: $1.loc()} }
|	'(' pattern ')'                        { $$.node = $2.node }
|	OPEN_EXCLUSION pattern CLOSE_EXCLUSION { $$.node = &ast.PatternExclusion{Loc: $1.loc(), Body: $2.pattern()} }
|	PERMUTE '(' patterns ')'               { $$.node = &ast.PatternPermute{Loc: $1.loc(), Items: $3.patterns()} }

patterns:
	pattern              { $$.node = list[ast.Pattern]($1) }
|	patterns ',' pattern { $$.node = extend[ast.Pattern]($1, $3) }

quantifier:
	'*'                     { $$.node = p.quantifier($1, 0, ast.Unbounded) }
|	'+'                     { $$.node = p.quantifier($1, 1, ast.Unbounded) }
|	'?'                     { $$.node = p.quantifier($1, 0, 1) }
|	'{' bound '}'           { $$.node = p.quantifier($1, $2.number(), $2.number()) }
|	'{' bound ',' '}'       { $$.node = p.quantifier($1, $2.number(), ast.Unbounded) }
|	'{' ',' bound '}'       { $$.node = p.quantifier($1, 0, $3.number()) }
|	'{' bound ',' bound '}' { $$.node = p.quantifier($1, $2.number(), $4.number()) }
|	'{' ',' '}'             { $$.node = p.quantifier($1, 0, ast.Unbounded) }

bound:
	number     { $$.node = p.bound($1.literal()) }
|	'-' number { $$.node = p.bound(negated($1, $2.literal())) }

opt_subsets:
	/* empty */    { $$.node = nil }
|	SUBSET subsets { $$.node = $2.node }

subsets:
	subset             { $$.node = list[*ast.Subset]($1) }
|	subsets ',' subset { $$.node = extend[*ast.Subset]($1, $3) }

subset:
	name '=' columns { $$.node = &ast.Subset{Loc: $1.loc(), Name: p.ident($1), Members: $3.idents()} }

opt_definitions:
	/* empty */        { $$.node = nil }
|	DEFINE definitions { $$.node = $2.node }

definitions:
	definition                 { $$.node = list[*ast.Definition]($1) }
|	definitions ',' definition { $$.node = extend[*ast.Definition]($1, $3) }

definition:
	name AS expr { $$.node = &ast.Definition{Loc: $1.loc(), Name: p.ident($1), Condition: *p.sourceExpr($3)} }

/* Expressions */

expr:
	primary
|	DEFAULT                           { $$.node = &ast.Default{Loc: $1.loc()} }
|	expr TYPECAST type                { $$.node = cast($2, $1.expr(), $3.typeName()) }
|	expr COLLATE object_name          { $$.node = &ast.Collate{Loc: $2.loc(), Operand: $1.expr(), Collation: $3.objectName()} }
|	expr AT_TIME_ZONE expr            { $$.node = call($2, "timezone", $3.expr(), $1.expr()) }
|	expr AT_LOCAL                     { $$.node = call($2, "timezone", $1.expr()) }
|	'+' expr %prec UNARY              { $$.node = p.prefix($1, $2) }
|	'-' expr %prec UNARY              { $$.node = p.prefix($1, $2) }
|	other_operator expr %prec OP      { $$.node = p.prefix($1, $2) }
|	expr '+' expr                     { $$ = p.infix($1, $2, $3) }
|	expr '-' expr                     { $$ = p.infix($1, $2, $3) }
|	expr '*' expr                     { $$ = p.infix($1, $2, $3) }
|	expr '/' expr                     { $$ = p.infix($1, $2, $3) }
|	expr '%' expr                     { $$ = p.infix($1, $2, $3) }
|	expr '^' expr                     { $$ = p.infix($1, $2, $3) }
|	expr '=' expr                     { $$ = p.infix($1, $2, $3) }
|	expr COMPARE expr                 { $$ = p.infix($1, $2, $3) }
|	expr other_operator expr %prec OP { $$ = p.infix($1, $2, $3) }
|	expr AND expr                     { $$.node = logic(ast.And, $1, $2, $3) }
|	expr OR expr                      { $$.node = logic(ast.Or, $1, $2, $3) }
|	NOT expr                          { $$.node = &ast.Not{Loc: $1.loc(), Operand: $2.expr()} }
|	expr like expr %prec LIKE         { $$ = p.infix($1, $2, $3) }
|	expr like expr ESCAPE expr %prec LIKE
	{ $$.node = p.binary($1.expr(), $2, call($2, "like_escape", $3.expr(), $5.expr())) }
|	expr similar expr %prec LIKE      { $$.node = p.binary($1.expr(), $2, call($2, "similar_to_escape", $3.expr())) }
|	expr similar expr ESCAPE expr %prec LIKE
	{ $$.node = p.binary($1.expr(), $2, call($2, "similar_to_escape", $3.expr(), $5.expr())) }
|	expr ISNULL                       { $$.node = &ast.Is{Loc: $2.loc(), Operand: $1.expr()} }
|	expr NOTNULL                      { $$.node = &ast.Is{Loc: $2.loc(), Operand: $1.expr(), Not: true} }
|	expr IS opt_not is_test           { $$.node = &ast.Is{Loc: $2.loc(), Operand: $1.expr(), Test: as[ast.IsTest]($4), Not: $3.flag()} }
|	expr IS opt_not IDENT             { return p.unknownTest($4) }
|	expr IS opt_not DISTINCT FROM expr %prec IS
	{ $$.node = &ast.IsDistinct{Loc: $2.loc(), Left: $1.expr(), Right: $6.expr(), Not: $3.flag()} }
|	expr between symmetry operand AND expr %prec BETWEEN
	{
		$$.node = &ast.Between{
			Loc: $2.loc(), Operand: $1.expr(), Low: $4.expr(), High: $6.expr(), Not: $2.flag(), Symmetric: $3.flag(),
		}
	}
|	expr in '(' expr_list ')'         { $$.node = &ast.InList{Loc: $2.loc(), Operand: $1.expr(), List: $4.exprs(), Not: $2.flag()} }
|	expr in parenthesised_query       { $$.node = inQuery($1.expr(), $2, $3.query()) }
|	expr quantified_operator any_or_all parenthesised_query %prec OP
	{ $$.node = &ast.Quantified{Loc: $2.loc(), Op: p.operator($2), All: $3.flag(), Left: $1.expr(), Query: $4.query()} }
|	expr quantified_operator any_or_all '(' expr ')' %prec OP
	{ $$.node = &ast.Quantified{Loc: $2.loc(), Op: p.operator($2), All: $3.flag(), Left: $1.expr(), Array: $5.expr()} }
|	row OVERLAPS row                  { $$.node = p.overlaps($1, $2, $3) }

// An operand has no AND, IN or NOT at its top, for places where such a word must end it.
operand:
	primary
|	operand TYPECAST type                   { $$.node = cast($2, $1.expr(), $3.typeName()) }
|	operand AT_TIME_ZONE operand            { $$.node = call($2, "timezone", $3.expr(), $1.expr()) }
|	'+' operand %prec UNARY                 { $$.node = p.prefix($1, $2) }
|	'-' operand %prec UNARY                 { $$.node = p.prefix($1, $2) }
|	other_operator operand %prec OP         { $$.node = p.prefix($1, $2) }
|	operand '+' operand                     { $$ = p.infix($1, $2, $3) }
|	operand '-' operand                     { $$ = p.infix($1, $2, $3) }
|	operand '*' operand                     { $$ = p.infix($1, $2, $3) }
|	operand '/' operand                     { $$ = p.infix($1, $2, $3) }
|	operand '%' operand                     { $$ = p.infix($1, $2, $3) }
|	operand '^' operand                     { $$ = p.infix($1, $2, $3) }
|	operand '=' operand                     { $$ = p.infix($1, $2, $3) }
|	operand COMPARE operand                 { $$ = p.infix($1, $2, $3) }
|	operand other_operator operand %prec OP { $$ = p.infix($1, $2, $3) }

operator: '+' | '-' | '*' | '/' | '%' | '^' | '=' | COMPARE | OP

other_operator:
	OP
|	OPERATOR '(' IDENT '.' operator ')' { $$.node = p.operator($5) }

quantified_operator: '+' | '-' | '*' | '/' | '%' | '^' | '=' | COMPARE | other_operator | like

like:
	LIKE      { $$.node = "~~" }
|	NOT_LIKE  { $$.node = "!~~" }
|	ILIKE     { $$.node = "~~*" }
|	NOT_ILIKE { $$.node = "!~~*" }

similar:
	SIMILAR_TO     { $$.node = "~" }
|	NOT_SIMILAR_TO { $$.node = "!~" }

between:
	BETWEEN     { $$.node = false }
|	NOT_BETWEEN { $$.node = true }

in:
	IN     { $$.node = false }
|	NOT_IN { $$.node = true }

symmetry:
	/* empty */ { $$.node = false }
|	ASYMMETRIC  { $$.node = false }
|	SYMMETRIC   { $$.node = true }

any_or_all:
	ANY  { $$.node = false }
|	SOME { $$.node = false }
|	ALL  { $$.node = true }

opt_not:
	/* empty */ { $$.node = false }
|	NOT         { $$.node = true }

is_test:
	NULL    { $$.node = ast.IsNull }
|	TRUE    { $$.node = ast.IsTrue }
|	FALSE   { $$.node = ast.IsFalse }
|	UNKNOWN { $$.node = ast.IsUnknown }

expr_list:
	expr               { $$.node = list[ast.Expr]($1) }
|	expr_list ',' expr { $$.node = extend[ast.Expr]($1, $3) }

opt_expr:
	/* empty */ { $$.node = nil }
|	expr

primary:
	constant
|	PARAM
|	column_name                     { $$.node = &ast.ColumnRef{Loc: $1.loc(), Name: p.ident($1)} }
|	dotted_name                     { $$.node = qualifiedColumn($1.idents()) }
|	name '.' '*'                    { $$.node = &ast.Star{Loc: $1.loc(), Qualifier: []ast.Ident{p.ident($1)}} }
|	dotted_name '.' '*'             { $$.node = &ast.Star{Loc: $1.loc(), Qualifier: $1.idents()} }
|	name over                       { $$.node = &ast.MeasureRef{Loc: $1.loc(), Name: p.ident($1), Over: as[*ast.Window]($2)} }
|	'(' expr ')'                    { $$.node = $2.node }
|	'(' expr ')' '.' label          { $$.node = &ast.FieldSelect{Loc: $4.loc(), Operand: $2.expr(), Field: p.ident($5)} }
|	'(' expr ')' '.' '*'            { return p.unsupported($4, "selecting a field of a composite value") }
|	row
|	case
|	call
|	RUNNING_OR_FINAL call           { $$.node = p.withSemantics($1, $2.call()) }
|	special_call
|	CAST '(' expr AS type ')'       { $$.node = cast($1, $3.expr(), $5.typeName()) }
|	parenthesised_query %prec UNARY { $$.node = &ast.Subquery{Loc: $1.loc(), Query: $1.query()} }
|	EXISTS parenthesised_query      { $$.node = &ast.Subquery{Loc: $1.loc(), Kind: ast.ExistsSubquery, Query: $2.query()} }
|	ARRAY parenthesised_query       { $$.node = &ast.Subquery{Loc: $1.loc(), Kind: ast.ArraySubquery, Query: $2.query()} }
|	ARRAY array                     { $$.node = &ast.Array{Loc: $1.loc(), Elements: as[*ast.Array]($2).Elements} }
|	primary '[' expr ']'            { $$.node = &ast.Subscript{Loc: $2.loc(), Operand: $1.expr(), Index: $3.expr()} }
|	primary '[' opt_expr ':' opt_expr ']'
	{ $$.node = &ast.Slice{Loc: $2.loc(), Operand: $1.expr(), Lower: $3.expr(), Upper: $5.expr()} }

constant:
	number
|	STRING
|	NULL                                { $$.node = literal($1, ast.NullLiteral, "") }
|	TRUE                                { $$.node = literal($1, ast.BoolLiteral, "true") }
|	FALSE                               { $$.node = literal($1, ast.BoolLiteral, "false") }
|	function_name STRING                { $$.node = cast($1, $2.expr(), p.namedType($1.objectName(), nil)) }
|	plain_call STRING                   { $$.node = cast($1, $2.expr(), p.namedType($1.call().Func, $1.call().Args)) }
|	keyword_type STRING                 { $$.node = cast($1, $2.expr(), $1.typeName()) }
|	INTERVAL STRING opt_interval_fields { $$.node = cast($1, $2.expr(), intervalType($1, $3.typeName())) }
|	INTERVAL modifiers STRING           { $$.node = cast($1, $3.expr(), p.typeName($1, "interval", $2.exprs())) }

number: INTEGER | DECIMAL

signed_number:
	'+' number { $$.node = $2.node }
|	'-' number { $$.node = negated($1, $2.literal()) }

row:
	ROW '(' ')'                { $$.node = &ast.Row{Loc: $1.loc()} }
|	ROW '(' expr_list ')'      { $$.node = &ast.Row{Loc: $1.loc(), Fields: $3.exprs()} }
|	'(' expr_list ',' expr ')' { $$.node = &ast.Row{Loc: $1.loc(), Fields: extend[ast.Expr]($2, $4)} }

array:
	'[' ']'           { $$.node = &ast.Array{Loc: $1.loc()} }
|	'[' expr_list ']' { $$.node = &ast.Array{Loc: $1.loc(), Elements: $2.exprs()} }
|	'[' arrays ']'    { $$.node = &ast.Array{Loc: $1.loc(), Elements: $2.exprs()} }

arrays:
	array            { $$.node = list[ast.Expr]($1) }
|	arrays ',' array { $$.node = extend[ast.Expr]($1, $3) }

case:
	CASE opt_expr whens opt_else END
	{ $$.node = &ast.Case{Loc: $1.loc(), Operand: $2.expr(), Whens: as[[]*ast.When]($3), Else: $4.expr()} }

whens:
	when       { $$.node = list[*ast.When]($1) }
|	whens when { $$.node = extend[*ast.When]($1, $2) }

when:
	WHEN expr THEN expr { $$.node = &ast.When{Loc: $1.loc(), Condition: $2.expr(), Result: $4.expr()} }

opt_else:
	/* empty */ { $$.node = nil }
|	ELSE expr   { $$.node = $2.node }

/* Calls */

call:
	plain_call opt_within_group opt_filter null_treatment opt_over
	{
		c := $1.call()
		c.WithinGroup, c.Filter, c.Over = $2.order(), $3.expr(), as[*ast.Window]($5)
		p.finishCall(c, as[ast.NullTreatment]($4))
	}

plain_call:
	function_name '(' call_body ')' { c := $3.call(); c.Loc, c.Func = $1.loc(), $1.objectName(); $$.node = c }

call_body:
	/* empty */             { $$.node = &ast.Call{} }
|	'*'                     { $$.node = &ast.Call{Star: true} }
|	call_arguments
|	ALL call_arguments      { $$.node = $2.node }
|	DISTINCT call_arguments { $2.call().Distinct = true; $$.node = $2.node }

call_arguments:
	arguments inner_null_treatment opt_order_by
	{ $$.node = &ast.Call{Args: $1.exprs(), Nulls: as[ast.NullTreatment]($2), OrderBy: $3.order()} }

arguments:
	argument               { $$.node = list[ast.Expr]($1) }
|	arguments ',' argument { $$.node = extend[ast.Expr]($1, $3) }

argument:
	expr
|	label ARROW expr { $$.node = &ast.NamedArg{Loc: $1.loc(), Name: p.ident($1), Value: $3.expr()} }
|	VARIADIC expr    { $$.node = &ast.Variadic{Loc: $1.loc(), Array: $2.expr()} }

opt_within_group:
	/* empty */                   { $$.node = nil }
|	WITHIN_GROUP '(' order_by ')' { $$.node = $3.node }

opt_filter:
	/* empty */               { $$.node = nil }
|	FILTER '(' WHERE expr ')' { $$.node = $4.node }

null_treatment:
	/* empty */    { $$.node = nil }
|	NULL_TREATMENT { $$.node = p.nullTreatment($1) }

inner_null_treatment:
	/* empty */          { $$.node = nil }
|	INNER_NULL_TREATMENT { $$.node = p.nullTreatment($1) }

opt_over:
	/* empty */ { $$.node = nil }
|	over

special_call:
	VALUE_FUNCTION                              { $$.node = call($1, p.ident($1).Name) }
|	VALUE_FUNCTION '(' ')'                      { $$.node = call($1, p.ident($1).Name) }
|	VALUE_FUNCTION '(' INTEGER ')'              { $$.node = call($1, p.ident($1).Name, $3.expr()) }
|	EXTRACT '(' word_or_string FROM expr ')'    { $$.node = call($1, "extract", $3.expr(), $5.expr()) }
|	POSITION '(' operand IN operand ')'         { $$.node = call($1, "position", $5.expr(), $3.expr()) }
|	SUBSTRING '(' expr_list ')'                 { $$.node = call($1, "substring", $3.exprs()...) }
|	SUBSTRING '(' expr FROM expr ')'            { $$.node = call($1, "substring", $3.expr(), $5.expr()) }
|	SUBSTRING '(' expr FROM expr FOR expr ')'   { $$.node = call($1, "substring", $3.expr(), $5.expr(), $7.expr()) }
|	SUBSTRING '(' expr FOR expr FROM expr ')'   { $$.node = call($1, "substring", $3.expr(), $7.expr(), $5.expr()) }
|	SUBSTRING '(' expr SIMILAR expr ESCAPE expr ')' { $$.node = call($1, "substring", $3.expr(), $5.expr(), $7.expr()) }
|	SUBSTRING '(' expr FOR expr ')'
	{ $$.node = call($1, "substring", $3.expr(), literal($4, ast.IntegerLiteral, "1"), $5.expr()) }
|	OVERLAY '(' expr_list ')'                   { $$.node = call($1, "overlay", $3.exprs()...) }
|	OVERLAY '(' expr PLACING expr FROM expr ')' { $$.node = call($1, "overlay", $3.expr(), $5.expr(), $7.expr()) }
|	OVERLAY '(' expr PLACING expr FROM expr FOR expr ')'
	{ $$.node = call($1, "overlay", $3.expr(), $5.expr(), $7.expr(), $9.expr()) }
|	TRY_CAST '(' expr AS type ')'               { $$.node = &ast.Cast{Loc: $1.loc(), Operand: $3.expr(), Type: $5.typeName(), Try: true} }
|	TRIM '(' trim_side expr_list ')'            { $$.node = call($1, as[string]($3), $4.exprs()...) }
|	TRIM '(' trim_side FROM expr_list ')'       { $$.node = call($1, as[string]($3), $5.exprs()...) }
|	TRIM '(' trim_side expr FROM expr_list ')'  { $$.node = call($1, as[string]($3), extend[ast.Expr]($6, $4)...) }

trim_side:
	/* empty */ { $$.node = "btrim" }
|	BOTH        { $$.node = "btrim" }
|	LEADING     { $$.node = "ltrim" }
|	TRAILING    { $$.node = "rtrim" }

/* Types */

type:
	scalar_type
|	array_type
|	scalar_type ARRAY                 { $1.typeName().ArrayDims = 1 }
|	scalar_type ARRAY '[' INTEGER ']' { $1.typeName().ArrayDims = 1 }

array_type:
	scalar_type brackets { $1.typeName().ArrayDims++ }
|	array_type brackets  { $1.typeName().ArrayDims++ }

brackets: '[' ']' | '[' INTEGER ']'

scalar_type:
	type_word opt_modifiers      { $$.node = p.namedType($1.objectName(), $2.exprs()) }
|	keyword_type
|	INTERVAL opt_interval_fields { $$.node = intervalType($1, $2.typeName()) }
|	INTERVAL modifiers           { $$.node = p.typeName($1, "interval", $2.exprs()) }

type_word:
	IDENT           { $$.node = p.objectName(p.ident($1)) }
|	IDENT '.' label { $$.node = p.objectName(p.ident($1), p.ident($3)) }

keyword_type:
	DOUBLE_PRECISION                { $$.node = p.typeName($1, "double precision", nil) }
|	BIT_VARYING opt_modifiers       { $$.node = p.typeName($1, "varbit", $2.exprs()) }
|	CHARACTER_VARYING opt_modifiers { $$.node = p.typeName($1, "varchar", $2.exprs()) }
|	TIMESTAMP opt_modifiers zone    { $$.node = p.typeName($1, "timestamp"+as[string]($3), $2.exprs()) }
|	TIME opt_modifiers zone         { $$.node = p.typeName($1, "time"+as[string]($3), $2.exprs()) }

zone:
	/* empty */       { $$.node = "" }
|	WITHOUT_TIME_ZONE { $$.node = "" }
|	WITH_TIME_ZONE    { $$.node = "tz" }

opt_modifiers:
	/* empty */ { $$.node = nil }
|	modifiers

modifiers:
	'(' expr_list ')' { $$.node = $2.node }

opt_interval_fields:
	/* empty */                      { $$.node = &ast.TypeName{} }
|	interval_field                   { $$.node = p.intervalFields($1, $1) }
|	interval_field TO interval_field { $$.node = p.intervalFields($1, $3) }

interval_field:
	YEAR | MONTH | DAY | HOUR | MINUTE | SECOND
|	SECOND modifiers { $$.node = $2.node }

/* Statements that change rows */

change:
	bare_change
|	with bare_change { $$.node = withCommonTables($1.with(), $2.statement()) }

bare_change:
	INSERT INTO insert_target insert_rows opt_on_conflict opt_returning
	{
		s := as[*ast.Insert]($4)
		s.Loc, s.Table, s.OnConflict, s.Returning = $1.loc(), as[*ast.TableRef]($3), as[*ast.OnConflict]($5), $6.items()
		$$.node = s
	}
|	UPDATE target SET assignments opt_from opt_where opt_returning
	{
		$$.node = &ast.Update{
			Loc: $1.loc(), Table: as[*ast.TableRef]($2), Set: $4.assignments(),
			From: $5.tables(), Where: $6.expr(), Returning: $7.items(),
		}
	}
|	DELETE FROM target opt_using opt_where opt_returning
	{
		$$.node = &ast.Delete{
			Loc: $1.loc(), Table: as[*ast.TableRef]($3), Using: $4.tables(), Where: $5.expr(), Returning: $6.items(),
		}
	}

insert_target:
	table_name         { $$.node = tableRef($1, ast.Ident{}) }
|	table_name AS name { $$.node = tableRef($1, p.ident($3)) }

target:
	table_name %prec UNION { $$.node = tableRef($1, ast.Ident{}) }
|	table_name AS name     { $$.node = tableRef($1, p.ident($3)) }
|	table_name bare_alias  { $$.node = tableRef($1, p.ident($2)) }

insert_rows:
	query              { $$.node = &ast.Insert{Source: $1.query()} }
|	columns query      { $$.node = &ast.Insert{Columns: $1.idents(), Source: $2.query()} }
|	DEFAULT VALUES     { $$.node = &ast.Insert{} }
|	OVERRIDING IDENT IDENT query         { $$.node = &ast.Insert{Overriding: p.overriding($2, $3), Source: $4.query()} }
|	columns OVERRIDING IDENT IDENT query { $$.node = &ast.Insert{Columns: $1.idents(), Overriding: p.overriding($3, $4), Source: $5.query()} }

opt_on_conflict:
	/* empty */                            { $$.node = nil }
|	ON CONFLICT conflict_target DO NOTHING { as[*ast.OnConflict]($3).Loc = $1.loc(); $$.node = $3.node }
|	ON CONFLICT conflict_target DO UPDATE SET assignments opt_where
	{
		c := as[*ast.OnConflict]($3)
		c.Loc, c.Set, c.Where = $1.loc(), $7.assignments(), $8.expr()
		$$.node = c
	}

conflict_target:
	opt_columns        { $$.node = &ast.OnConflict{Columns: $1.idents()} }
|	ON CONSTRAINT name { $$.node = &ast.OnConflict{Constraint: p.ident($3)} }

assignments:
	assignment
|	assignments ',' assignment { $$.node = append($1.assignments(), $3.assignments()...) }

assignment:
	column_name '=' expr { $$.node = []*ast.Assignment{{Loc: $1.loc(), Column: p.ident($1), Value: $3.expr()}} }
|	columns '=' expr     { $$.node = p.rowAssignment($1.idents(), $3) }
|	column_name subscripts '=' expr
	{ $$.node = []*ast.Assignment{{Loc: $1.loc(), Column: p.ident($1), Path: $2.exprs(), Value: $4.expr()}} }

subscripts:
	'[' expr ']'            { $$.node = list[ast.Expr]($2) }
|	subscripts '[' expr ']' { $$.node = extend[ast.Expr]($1, $3) }
|	'[' expr ':'            { return p.unsupported($1, "assignment to a slice of an array") }

opt_using:
	/* empty */      { $$.node = nil }
|	USING table_list { $$.node = $2.node }

opt_returning:
	/* empty */           { $$.node = nil }
|	RETURNING select_list { $$.node = $2.node }

copy:
	COPY table_name opt_columns copy_direction copy_file copy_options opt_where
	{
		$$.node = &ast.Copy{
			Loc: $1.loc(), Table: tableRef($2, ast.Ident{}), Columns: $3.idents(), From: $4.flag(),
			File: $5.literal(), Options: $6.options(), Where: $7.expr(),
		}
	}
|	COPY '(' query ')' TO copy_file copy_options
	{ $$.node = &ast.Copy{Loc: $1.loc(), Query: $3.query(), File: $6.literal(), Options: $7.options()} }
|	COPY '(' subscribe ')' TO copy_file copy_options
	{ $$.node = &ast.Copy{Loc: $1.loc(), Subscribe: as[*ast.Subscribe]($3), File: $6.literal(), Options: $7.options()} }
|	COPY '(' change ')' { return p.unsupported($3, "COPY of a data-modifying statement") }

copy_direction:
	FROM { $$.node = true }
|	TO   { $$.node = false }

copy_file:
	STRING
|	IDENT { p.checkCopyStream($1) }

copy_options:
	opt_with options          { $$.node = $2.node }
|	opt_with old_copy_options { $$.node = $2.node }

opt_with: /* empty */ | WITH

old_copy_options:
	/* empty */                      { $$.node = nil }
|	old_copy_options old_copy_option { $$.node = extend[*ast.Option]($1, $2) }

old_copy_option:
	IDENT                      { $$.node = p.oldCopyFlag($1) }
|	old_copy_word STRING       { $$.node = p.option($1, $2.literal()) }
|	old_copy_word AS STRING    { $$.node = p.option($1, $3.literal()) }
|	FORCE IDENT column_list    { $$.node = &ast.Option{Loc: $1.loc(), Name: "force_" + p.ident($2).Name, Columns: $3.idents()} }
|	FORCE IDENT '*'            { $$.node = &ast.Option{Loc: $1.loc(), Name: "force_" + p.ident($2).Name, AllColumns: true} }
|	FORCE NULL column_list     { $$.node = &ast.Option{Loc: $1.loc(), Name: "force_null", Columns: $3.idents()} }
|	FORCE NOT NULL column_list { $$.node = &ast.Option{Loc: $1.loc(), Name: "force_not_null", Columns: $4.idents()} }

old_copy_word: IDENT | NULL | ESCAPE

options:
	'(' option_list ')' { $$.node = $2.node }

option_list:
	option                 { $$.node = list[*ast.Option]($1) }
|	option_list ',' option { $$.node = extend[*ast.Option]($1, $3) }

option:
	option_name              { $$.node = p.option($1, nil) }
|	option_name option_value { $$.node = p.option($1, $2.literal()) }
|	option_name '*'          { $$.node = &ast.Option{Loc: $1.loc(), Name: p.ident($1).Name, AllColumns: true} }
|	option_name columns      { $$.node = &ast.Option{Loc: $1.loc(), Name: p.ident($1).Name, Columns: $2.idents()} }

option_name: name | analyze | VERBOSE | FULL | NULL | DEFAULT | ARRAY

option_value:
	word_or_string
|	number
|	signed_number
|	boolean_word { $$.node = literal($1, ast.StringLiteral, p.ident($1).Name) }

boolean_word: TRUE | FALSE | ON

word_or_string:
	STRING
|	name { $$.node = literal($1, ast.StringLiteral, p.ident($1).Name) }

/* Definitions */

create_table:
	create_table_head '(' table_elements ')' opt_table_options { $$.node = createTable($1, as[[]ast.Node]($3)) }
|	create_table_head '(' ')' { return p.unsupported($2, "a table with no columns") }

create_table_as:
	create_table_head opt_columns opt_table_options AS query opt_data
	{
		t := as[*ast.CreateTable]($1)
		$$.node = &ast.CreateTableAs{
			Loc: t.Loc, Name: t.Name, Temporary: t.Temporary, IfNotExists: t.IfNotExists, OrReplace: t.OrReplace,
			Columns: $2.idents(), Query: $5.query(), NoData: $6.flag(),
		}
	}

create_table_head:
	CREATE persistence TABLE opt_if_not_exists object_name
	{ $$.node = &ast.CreateTable{Loc: $1.loc(), Temporary: $2.flag(), IfNotExists: $4.flag(), Name: $5.objectName()} }
|	CREATE OR REPLACE persistence TABLE object_name
	{ $$.node = &ast.CreateTable{Loc: $1.loc(), Temporary: $4.flag(), OrReplace: true, Name: $6.objectName()} }

persistence:
	/* empty */      { $$.node = false }
|	UNLOGGED         { $$.node = false }
|	temporary        { $$.node = true }
|	LOCAL temporary  { $$.node = true }
|	GLOBAL temporary { $$.node = true }

temporary: TEMP | TEMPORARY

opt_data:
	/* empty */  { $$.node = false }
|	WITH DATA    { $$.node = false }
|	WITH NO DATA { $$.node = true }
|	WITH CHECK   { return p.unsupported($1, "WITH CHECK OPTION") }

opt_table_options:
	/* empty */
|	INHERITS  { return p.unsupported($1, "table inheritance") }
|	PARTITION { return p.unsupported($1, "table partitioning") }
|	WITH      { return p.unsupported($1, "a table's storage parameter") }
|	USING     { return p.unsupported($1, "a table access method") }
|	ON COMMIT { return p.unsupported($1, "ON COMMIT") }

table_elements:
	table_element                    { $$.node = list[ast.Node]($1) }
|	table_elements ',' table_element { $$.node = extend[ast.Node]($1, $3) }

table_element:
	column_definition
|	table_constraint
|	LIKE { return p.unsupportedWithHint($1, "CREATE TABLE LIKE", "Use CREATE TABLE name AS TABLE other WITH NO DATA.") }

column_definition:
	new_column_name type column_constraints
	{ $$.node = &ast.ColumnDef{Loc: $1.loc(), Name: p.ident($1), Type: $2.typeName(), Constraints: as[[]*ast.Constraint]($3)} }

new_column_name: column_name | RUNNING_OR_FINAL

column_constraints:
	/* empty */                          { $$.node = nil }
|	column_constraints column_constraint { $$.node = extend[*ast.Constraint]($1, $2) }
|	column_constraints CONSTRAINT name column_constraint { $4.constraint().Name = p.ident($3); $$.node = extend[*ast.Constraint]($1, $4) }

column_constraint:
	NOT NULL                             { $$.node = &ast.Constraint{Loc: $1.loc(), Kind: ast.NotNullConstraint} }
|	NULL                                 { $$.node = &ast.Constraint{Loc: $1.loc(), Kind: ast.NullConstraint} }
|	DEFAULT operand                      { $$.node = &ast.Constraint{Loc: $1.loc(), Kind: ast.DefaultConstraint, Expr: p.sourceExpr($2)} }
|	PRIMARY KEY                          { $$.node = &ast.Constraint{Loc: $1.loc(), Kind: ast.PrimaryKeyConstraint} }
|	UNIQUE                               { $$.node = &ast.Constraint{Loc: $1.loc(), Kind: ast.UniqueConstraint} }
|	check
|	identity { $$.node = &ast.Constraint{Loc: $1.loc(), Kind: ast.IdentityConstraint, Identity: as[*ast.Identity]($1)} }
|	REFERENCES                           { return p.unsupported($1, "a foreign key") }
|	DEFERRABLE                           { return p.unsupported($1, "a deferrable constraint") }
|	COLLATE                              { return p.unsupportedWithHint($1, "a column's collation", "Text sorts by bytes.") }

identity:
	generated AS IDENTITY                         { $$.node = &ast.Identity{Always: $1.flag()} }
|	generated AS IDENTITY '(' counter_options ')' { as[*ast.Identity]($5).Always = $1.flag(); $$.node = $5.node }
|	generated AS '('                              { return p.unsupportedWithHint($1, "a generated column", "A view can compute it.") }

generated:
	GENERATED ALWAYS     { $$.node = true }
|	GENERATED BY DEFAULT { $$.node = false }

counter_options:
	/* empty */                                   { $$.node = &ast.Identity{} }
|	counter_options START opt_with counter_number { p.setCounter(&as[*ast.Identity]($1).Start, $4) }
|	counter_options IDENT counter_number          { p.counterOption(as[*ast.Identity]($1), $2, $3) }
|	counter_options IDENT BY counter_number       { p.expectWord($2, "increment"); p.counterOption(as[*ast.Identity]($1), $2, $4) }
|	counter_options IDENT IDENT object_name       { p.expectWord($2, "sequence"); p.expectWord($3, "name") }
|	counter_options NO name                       { p.expectWord($3, "minvalue", "maxvalue", "cycle") }
|	counter_options CYCLE                         { return p.unsupported($2, "CYCLE") }

counter_number: number | signed_number

table_constraint:
	unnamed_constraint
|	CONSTRAINT name unnamed_constraint { $3.constraint().Name = p.ident($2); $$.node = $3.node }

unnamed_constraint:
	check
|	PRIMARY KEY columns { $$.node = &ast.Constraint{Loc: $1.loc(), Kind: ast.PrimaryKeyConstraint, Columns: $3.idents()} }
|	UNIQUE columns      { $$.node = &ast.Constraint{Loc: $1.loc(), Kind: ast.UniqueConstraint, Columns: $2.idents()} }
|	FOREIGN             { return p.unsupported($1, "a foreign key") }

check:
	CHECK '(' source_expr ')' { $$.node = &ast.Constraint{Loc: $1.loc(), Kind: ast.CheckConstraint, Expr: as[*ast.SourceExpr]($3)} }

source_expr:
	expr { $$.node = p.sourceExpr($1) }

create_view:
	create_view_head object_name opt_columns AS source_query opt_data
	{
		v := as[*ast.CreateView]($5)
		v.Loc, v.Name, v.Columns = $1.loc(), $2.objectName(), $3.idents()
		v.Temporary, v.OrReplace = as[*ast.CreateView]($1).Temporary, as[*ast.CreateView]($1).OrReplace
		$$.node = v
	}
|	create_view_head object_name opt_columns WITH { return p.unsupported($4, "a view's option") }

create_view_head:
	CREATE persistence VIEW            { $$.node = &ast.CreateView{Temporary: $2.flag()} }
|	CREATE OR REPLACE persistence VIEW { $$.node = &ast.CreateView{Temporary: $4.flag(), OrReplace: true} }

source_query:
	query { $$.node = &ast.CreateView{Query: $1.query(), Source: p.source($1)} }

create_function:
	function_head function_words             { $$.node = p.createFunction($1, $2, nil) }
|	function_head function_words RETURN expr { $$.node = p.createFunction($1, $2, $4.expr()) }

function_head:
	CREATE opt_or_replace FUNCTION object_name '(' opt_parameters ')' RETURNS result_type
	{
		$$.node = &ast.CreateFunction{
			Loc: $1.loc(), OrReplace: $2.flag(), Name: $4.objectName(), Params: as[[]*ast.Parameter]($6), Result: $9.typeName(),
		}
	}

opt_or_replace:
	/* empty */ { $$.node = false }
|	OR REPLACE  { $$.node = true }

result_type:
	type
|	TABLE { return p.unsupported($1, "a function that returns a set") }

opt_parameters:
	/* empty */ { $$.node = nil }
|	parameters

parameters:
	parameter                { $$.node = list[*ast.Parameter]($1) }
|	parameters ',' parameter { $$.node = extend[*ast.Parameter]($1, $3) }

parameter:
	typed_parameter opt_default    { as[*ast.Parameter]($1).Default = $2.expr() }
|	IN typed_parameter opt_default { as[*ast.Parameter]($2).Default = $3.expr(); $$.node = $2.node }
|	VARIADIC                       { return p.unsupported($1, "VARIADIC") }

opt_default:
	/* empty */  { $$.node = nil }
|	DEFAULT expr { $$.node = $2.node }
|	'=' expr     { $$.node = $2.node }

typed_parameter:
	type                { $$.node = &ast.Parameter{Loc: $1.loc(), Type: $1.typeName()} }
|	parameter_name type { $$.node = p.namedParameter($1, $2.typeName()) }

parameter_name: IDENT | plain_keyword | suffix_keyword | INTERVAL | POSITION | TIME | TIMESTAMP

// The options of a function are many and hardly matter, so createFunction reads them as a list of words.
function_words:
	/* empty */                  { $$.node = nil }
|	function_words function_option { $$.node = append(as[[]yySymType]($1), $2) }

function_option:
	IDENT | STRING | number | AS | NOT | NULL | ON | RETURNS
|	BEGIN { return p.unsupportedWithHint($1, "BEGIN ATOMIC", "Write RETURN expression, or RETURN (query).") }
|	SET   { return p.unsupported($1, "a function's own setting") }

drop_function:
	DROP FUNCTION opt_if_exists function_refs drop_behavior
	{ $$.node = &ast.DropFunction{Loc: $1.loc(), IfExists: $3.flag(), Functions: as[[]*ast.FunctionRef]($4), Cascade: $5.flag()} }

function_refs:
	function_ref                   { $$.node = list[*ast.FunctionRef]($1) }
|	function_refs ',' function_ref { $$.node = extend[*ast.FunctionRef]($1, $3) }

function_ref:
	object_name { $$.node = &ast.FunctionRef{Loc: $1.loc(), Name: $1.objectName()} }
|	object_name '(' opt_parameters ')'
	{ $$.node = &ast.FunctionRef{Loc: $1.loc(), Name: $1.objectName(), HasParams: true, Params: as[[]*ast.Parameter]($3)} }

drop:
	DROP object_kind opt_if_exists object_names drop_behavior
	{ $$.node = &ast.Drop{Loc: $1.loc(), Kind: as[ast.ObjectKind]($2), IfExists: $3.flag(), Names: $4.objectNames(), Cascade: $5.flag()} }

object_kind:
	TABLE { $$.node = ast.TableObject }
|	VIEW  { $$.node = ast.ViewObject }
|	LIVE VIEW { $$.node = ast.LiveViewObject }

drop_behavior:
	/* empty */ { $$.node = false }
|	RESTRICT    { $$.node = false }
|	CASCADE     { $$.node = true }

opt_if_exists:
	/* empty */ { $$.node = false }
|	IF_EXISTS   { $$.node = true }

opt_if_not_exists:
	/* empty */   { $$.node = false }
|	IF_NOT_EXISTS { $$.node = true }

alter:
	ALTER object_kind opt_if_exists table_name alteration
	{
		$$.node = p.checkAlter(&ast.Alter{
			Loc: $1.loc(), Kind: as[ast.ObjectKind]($2), IfExists: $3.flag(), Name: $4.objectName(),
			Actions: as[[]ast.AlterAction]($5),
		})
	}

alteration:
	alter_actions
|	RENAME TO name    { $$.node = []ast.AlterAction{&ast.RenameTo{Loc: $1.loc(), NewName: p.ident($3)}} }
|	RENAME opt_column column_name TO column_name
	{ $$.node = []ast.AlterAction{&ast.RenameColumn{Loc: $1.loc(), Column: p.ident($3), NewName: p.ident($5)}} }
|	RENAME CONSTRAINT { return p.unsupported($1, "RENAME CONSTRAINT") }

alter_actions:
	alter_action                   { $$.node = list[ast.AlterAction]($1) }
|	alter_actions ',' alter_action { $$.node = extend[ast.AlterAction]($1, $3) }

alter_action:
	ADD opt_column opt_if_not_exists column_definition
	{ $$.node = &ast.AddColumn{Loc: $1.loc(), IfNotExists: $3.flag(), Column: as[*ast.ColumnDef]($4)} }
|	ADD table_constraint                       { $$.node = &ast.AddConstraint{Loc: $1.loc(), Constraint: $2.constraint()} }
|	DROP opt_column opt_if_exists column_name drop_behavior
	{ $$.node = &ast.DropColumn{Loc: $1.loc(), IfExists: $3.flag(), Column: p.ident($4), Cascade: $5.flag()} }
|	DROP CONSTRAINT opt_if_exists name drop_behavior
	{ $$.node = &ast.DropConstraint{Loc: $1.loc(), IfExists: $3.flag(), Name: p.ident($4)} }
|	ALTER opt_column column_name SET DEFAULT source_expr
	{ $$.node = &ast.SetDefault{Loc: $1.loc(), Column: p.ident($3), Default: as[*ast.SourceExpr]($6)} }
|	ALTER opt_column column_name DROP DEFAULT  { $$.node = &ast.SetDefault{Loc: $1.loc(), Column: p.ident($3)} }
|	ALTER opt_column column_name SET NOT NULL  { $$.node = &ast.SetNotNull{Loc: $1.loc(), Column: p.ident($3), NotNull: true} }
|	ALTER opt_column column_name DROP NOT NULL { $$.node = &ast.SetNotNull{Loc: $1.loc(), Column: p.ident($3)} }
|	ALTER opt_column column_name change_type type opt_conversion
	{ $$.node = &ast.SetType{Loc: $1.loc(), Column: p.ident($3), Type: as[*ast.TypeName]($5), Using: $6.expr()} }
|	ALTER opt_column column_name ADD identity
	{ $$.node = &ast.AddIdentity{Loc: $1.loc(), Column: p.ident($3), Identity: as[*ast.Identity]($5)} }
|	ALTER opt_column column_name SET generated { $$.node = &ast.SetGenerated{Loc: $1.loc(), Column: p.ident($3), Always: $5.flag()} }
|	ALTER opt_column column_name DROP IDENTITY opt_if_exists
	{ $$.node = &ast.DropIdentity{Loc: $1.loc(), Column: p.ident($3), IfExists: $6.flag()} }
|	ALTER opt_column column_name RESTART       { $$.node = &ast.RestartIdentity{Loc: $1.loc(), Column: p.ident($3)} }
|	ALTER opt_column column_name RESTART opt_with counter_number
	{ $$.node = &ast.RestartIdentity{Loc: $1.loc(), Column: p.ident($3), With: $6.literal()} }
|	ALTER opt_column column_name SET IDENT     { return p.unsupported($4, "ALTER COLUMN SET "+strings.ToUpper(p.text($5))) }
|	SET                                        { return p.unsupported($1, "ALTER TABLE SET") }
|	IDENT                                      { return p.unknownAlteration($1) }

opt_conversion:
	/* empty */ { $$.node = nil }
|	USING expr  { $$.node = $2.node }

change_type: TYPE | SET DATA TYPE
opt_column: /* empty */ | COLUMN

/* Indexes, comments and locks */

index_statement:
	CREATE opt_unique INDEX opt_concurrently index_name ON table_name index_method '(' order_list ')' index_options
	{
		x := as[*ast.CreateIndex]($5)
		x.Loc, x.Unique, x.Table, x.Columns = $1.loc(), $2.flag(), $7.objectName(), p.indexColumns($10.order())
		$$.node = x
	}
|	DROP INDEX opt_concurrently opt_if_exists object_names drop_behavior
	{ $$.node = &ast.DropIndex{Loc: $1.loc(), IfExists: $4.flag(), Names: $5.objectNames()} }
|	ALTER INDEX opt_if_exists object_name RENAME TO name
	{ $$.node = &ast.RenameIndex{Loc: $1.loc(), IfExists: $3.flag(), Name: $4.objectName(), NewName: p.ident($7)} }
|	ALTER INDEX opt_if_exists object_name SET { return p.unsupported($5, "ALTER INDEX SET") }

opt_unique:
	/* empty */ { $$.node = false }
|	UNIQUE      { $$.node = true }

opt_concurrently:
	/* empty */ %prec ESCAPE
|	CONCURRENTLY

index_name:
	/* empty */        { $$.node = &ast.CreateIndex{} }
|	name               { $$.node = &ast.CreateIndex{Name: p.ident($1)} }
|	IF_NOT_EXISTS name { $$.node = &ast.CreateIndex{Name: p.ident($2), IfNotExists: true} }

index_method:
	/* empty */
|	USING name { p.checkIndexMethod($2) }

index_options:
	/* empty */
|	WHERE { return p.unsupportedWithHint($1, "a partial index", plainIndexHint) }
|	WITH  { return p.unsupported($1, "an index's storage parameter") }

comment:
	COMMENT ON commented IS comment_text
	{
		c := as[*ast.Comment]($3)
		c.Loc, c.Text = $1.loc(), as[string]($5)
		$$.node = c
	}

commented:
	object_kind object_name        { $$.node = &ast.Comment{Kind: as[ast.ObjectKind]($1), Name: $2.objectName()} }
|	COLUMN dotted_name             { $$.node = p.columnComment($2.idents()) }
|	CONSTRAINT name ON object_name { $$.node = &ast.Comment{Target: ast.OnConstraint, Name: $4.objectName(), Part: p.ident($2)} }
|	FUNCTION function_ref          { $$.node = &ast.Comment{Target: ast.OnFunction, Function: as[*ast.FunctionRef]($2)} }
|	INDEX object_name              { $$.node = &ast.Comment{Target: ast.OnIndex, Name: $2.objectName()} }

comment_text:
	STRING { $$.node = $1.literal().Text }
|	NULL   { $$.node = "" }

lock:
	LOCK opt_table table_names lock_mode opt_nowait
	{ $$.node = &ast.Lock{Loc: $1.loc(), Tables: $3.objectNames(), ReadOnly: $4.flag(), NoWait: $5.flag()} }

lock_mode:
	/* empty */        { $$.node = false }
|	IN lock_words MODE { $$.node = p.lockMode($2.idents()) }

lock_words:
	lock_word            { $$.node = []ast.Ident{p.ident($1)} }
|	lock_words lock_word { $$.node = append($1.idents(), p.ident($2)) }

lock_word: IDENT | ROW | SHARE | UPDATE

opt_nowait:
	/* empty */ { $$.node = false }
|	NOWAIT      { $$.node = true }

/* Live views */

create_live_view:
	create_live_view_head opt_if_not_exists object_name live_options AS source_query
	{
		definition := as[*ast.CreateView]($6)
		$$.node = &ast.CreateLiveView{
			Loc: $1.loc(), OrReplace: $1.flag(), IfNotExists: $2.flag(), Name: $3.objectName(),
			Options: as[[]*ast.LiveOption]($4), Query: definition.Query, Source: definition.Source,
		}
	}

live_statement:
	ALTER object_kind opt_if_exists table_name ADVANCE TO expr
	{
		if as[ast.ObjectKind]($2) != ast.LiveViewObject {
			return p.abort(p.unexpected($5).WithHint("Write ALTER LIVE VIEW."))
		}
		$$.node = &ast.Advance{Loc: $1.loc(), IfExists: $3.flag(), Name: $4.objectName(), To: $7.expr()}
	}
|	ALTER object_kind opt_if_exists table_name IDENT STRING
	{
		kind := as[ast.ObjectKind]($2)
		if kind == ast.ViewObject || p.ident($5).Name != "restore" {
			return p.unknownAlteration($5)
		}
		$$.node = &ast.Restore{Loc: $1.loc(), Kind: kind, Name: $4.objectName(), Part: $6.literal()}
	}
|	subscribe

create_live_view_head:
	CREATE LIVE VIEW            { $$.node = false }
|	CREATE OR REPLACE LIVE VIEW { $$.node = true }

live_options:
	/* empty */                   { $$.node = nil }
|	WITH '(' live_option_list ')' { $$.node = $3.node }

live_option_list:
	live_option                      { $$.node = list[*ast.LiveOption]($1) }
|	live_option_list ',' live_option { $$.node = extend[*ast.LiveOption]($1, $3) }

live_option:
	name '=' expr { $$.node = &ast.LiveOption{Loc: $1.loc(), Name: p.ident($1).Name, Value: $3.expr()} }

subscribe:
	SUBSCRIBE object_name                      { $$.node = &ast.Subscribe{Loc: $1.loc(), Name: $2.objectName()} }
|	SUBSCRIBE object_name AFTER expr           { $$.node = &ast.Subscribe{Loc: $1.loc(), Name: $2.objectName(), After: $4.expr()} }
|	SUBSCRIBE object_name AFTER expr WAIT expr
	{ $$.node = &ast.Subscribe{Loc: $1.loc(), Name: $2.objectName(), After: $4.expr(), Wait: $6.expr()} }
|	SUBSCRIBE object_name WAIT
	{ return p.abort(p.unexpected($3).WithHint("WAIT needs AFTER, so that no match is missed between two calls. Begin with AFTER 0.")) }

/* Other statements */

explain:
	EXPLAIN explainable               { $$.node = &ast.Explain{Loc: $1.loc(), Statement: $2.statement()} }
|	EXPLAIN explain_words explainable { $$.node = &ast.Explain{Loc: $1.loc(), Options: $2.options(), Statement: $3.statement()} }
|	EXPLAIN options explainable       { $$.node = &ast.Explain{Loc: $1.loc(), Options: $2.options(), Statement: $3.statement()} }

describe:
	DESCRIBE described { $$.node = &ast.Describe{Loc: $1.loc(), Query: $2.query()} }
|	DESC described     { $$.node = &ast.Describe{Loc: $1.loc(), Query: $2.query()} }

described:
	query
|	object_name { $$.node = selectAll($1, &ast.TableRef{Loc: $1.loc(), Name: $1.objectName()}) }
|	STRING      { $$.node = selectAll($1, &ast.FileRef{Loc: $1.loc(), Path: $1.literal().Text}) }
|	plain_call  { $$.node = selectAll($1, &ast.TableFunction{Loc: $1.loc(), Call: $1.call()}) }

explain_words:
	explain_word               { $$.node = []*ast.Option{p.option($1, nil)} }
|	explain_words explain_word { $$.node = append($1.options(), p.option($2, nil)) }

explain_word: analyze | VERBOSE | PATTERN | PATTERN_OPEN
analyze: ANALYZE | ANALYSE

prepare:
	PREPARE name opt_types AS preparable
	{
		$$.node = &ast.Prepare{
			Loc: $1.loc(), Name: p.ident($2), Types: as[[]*ast.TypeName]($3), Statement: $5.statement(), Source: p.source($5),
		}
	}
|	DEALLOCATE name_or_all         { $$.node = &ast.Deallocate{Loc: $1.loc(), Name: as[ast.Ident]($2)} }
|	DEALLOCATE PREPARE name_or_all { $$.node = &ast.Deallocate{Loc: $1.loc(), Name: as[ast.Ident]($3)} }
|	DISCARD label                  { $$.node = p.discard($1, $2) }

cursor:
	DECLARE name cursor_options CURSOR cursor_hold FOR query
	{
		p.cursorOptions(as[[]ast.Ident]($3))
		$$.node = &ast.DeclareCursor{Loc: $1.loc(), Name: p.ident($2), Hold: $5.flag(), Query: $7.query()}
	}
|	fetch_or_move name                            { $$.node = p.fetch($1, &ast.Fetch{Count: 1}, $2) }
|	fetch_or_move from_or_in name                 { $$.node = p.fetch($1, &ast.Fetch{Count: 1}, $3) }
|	fetch_or_move fetch_direction name            { $$.node = p.fetch($1, as[*ast.Fetch]($2), $3) }
|	fetch_or_move fetch_direction from_or_in name { $$.node = p.fetch($1, as[*ast.Fetch]($2), $4) }
|	CLOSE name_or_all                             { $$.node = &ast.CloseCursor{Loc: $1.loc(), Name: as[ast.Ident]($2)} }

cursor_options:
	/* empty */          { $$.node = nil }
|	cursor_options IDENT { $$.node = append(as[[]ast.Ident]($1), p.ident($2)) }
|	cursor_options NO    { $$.node = append(as[[]ast.Ident]($1), p.ident($2)) }

cursor_hold:
	/* empty */ { $$.node = false }
|	WITH name   { p.expectWord($2, "hold"); $$.node = true }
|	name name   { p.expectWord($1, "without"); p.expectWord($2, "hold"); $$.node = false }

fetch_or_move:
	FETCH { $$.node = false }
|	MOVE  { $$.node = true }

from_or_in: FROM | IN

fetch_direction:
	name            { $$.node = p.fetchDirection($1, p.ident($1), nil) }
|	name fetch_rows { $$.node = p.fetchDirection($1, p.ident($1), as[*int64]($2)) }
|	fetch_rows      { $$.node = p.fetchDirection($1, ast.Ident{}, as[*int64]($1)) }

fetch_rows:
	ALL           { $$.node = allRows() }
|	number        { $$.node = p.rowCount($1.literal()) }
|	signed_number { $$.node = p.rowCount($1.literal()) }

name_or_all:
	name { $$.node = p.ident($1) }
|	ALL  { $$.node = nil }

opt_types:
	/* empty */   { $$.node = nil }
|	'(' types ')' { $$.node = $2.node }

types:
	type           { $$.node = list[*ast.TypeName]($1) }
|	types ',' type { $$.node = extend[*ast.TypeName]($1, $3) }

execute:
	EXECUTE name                   { $$.node = &ast.Execute{Loc: $1.loc(), Name: p.ident($2)} }
|	EXECUTE name '(' expr_list ')' { $$.node = &ast.Execute{Loc: $1.loc(), Name: p.ident($2), Args: $4.exprs()} }

setting:
	SET set_clause         { $$.node = set($1, $2, false) }
|	SET SESSION set_clause { $$.node = set($1, $3, false) }
|	SET LOCAL set_clause   { $$.node = set($1, $3, true) }
|	SHOW shown_setting     { $$.node = &ast.Show{Loc: $1.loc(), Name: as[ast.Ident]($2)} }
|	RESET shown_setting    { $$.node = &ast.Reset{Loc: $1.loc(), Name: as[ast.Ident]($2)} }

set_clause:
	setting_name to_or_equals setting_values { $$.node = &ast.Set{Name: as[ast.Ident]($1), Values: as[[]string]($3)} }
|	setting_name to_or_equals DEFAULT        { $$.node = &ast.Set{Name: as[ast.Ident]($1)} }
|	TIME ZONE option_value                   { $$.node = setTimeZone($1, $3.literal()) }
|	TIME ZONE DEFAULT                        { $$.node = &ast.Set{Name: word($1, "timezone")} }
|	TIME ZONE INTERVAL STRING                { return p.unsupportedWithHint($3, "an interval as the time zone", "Give a zone's name or a number of hours.") }

to_or_equals: TO | '='

setting_name:
	name        { $$.node = p.ident($1) }
|	dotted_name { $$.node = joinedName($1.idents()) }

shown_setting:
	setting_name
|	ALL                         { $$.node = nil }
|	TIME ZONE                   { $$.node = word($1, "timezone") }
|	TRANSACTION ISOLATION LEVEL { $$.node = word($1, "transaction_isolation") }

setting_values:
	option_value                    { $$.node = []string{$1.literal().Text} }
|	setting_values ',' option_value { $$.node = append(as[[]string]($1), $3.literal().Text) }

transaction:
	BEGIN opt_work opt_modes       { $$.node = &ast.Begin{Loc: $1.loc(), Modes: $3.modes()} }
|	START TRANSACTION opt_modes    { $$.node = &ast.Begin{Loc: $1.loc(), Start: true, Modes: $3.modes()} }
|	COMMIT opt_work opt_chain      { $$.node = &ast.Commit{Loc: $1.loc()} }
|	END opt_work opt_chain         { $$.node = &ast.Commit{Loc: $1.loc()} }
|	ROLLBACK opt_work opt_chain    { $$.node = &ast.Rollback{Loc: $1.loc()} }
|	ABORT opt_work opt_chain       { $$.node = &ast.Rollback{Loc: $1.loc()} }
|	SAVEPOINT name                 { $$.node = &ast.Savepoint{Loc: $1.loc(), Action: ast.DefineSavepoint, Name: p.ident($2)} }
|	RELEASE savepoint              { $$.node = &ast.Savepoint{Loc: $1.loc(), Action: ast.ReleaseSavepoint, Name: p.ident($2)} }
|	ROLLBACK opt_work TO savepoint { $$.node = &ast.Savepoint{Loc: $1.loc(), Action: ast.RollbackToSavepoint, Name: p.ident($4)} }
|	set_transaction modes          { $$.node = &ast.SetTransaction{Loc: $1.loc(), Modes: $2.modes()} }
|	SET SESSION CHARACTERISTICS AS TRANSACTION modes { $$.node = &ast.SetTransaction{Loc: $1.loc(), Session: true, Modes: $6.modes()} }

set_transaction: SET TRANSACTION | SET LOCAL TRANSACTION | SET SESSION TRANSACTION
opt_work: /* empty */ | WORK | TRANSACTION

opt_chain:
	/* empty */
|	AND NO CHAIN
|	AND CHAIN { return p.unsupported($1, "AND CHAIN") }

savepoint:
	name
|	SAVEPOINT name { $$ = $2 }

opt_modes:
	/* empty */ { $$.node = nil }
|	modes

modes:
	mode
|	modes mode     { $$.node = mergeModes($1.modes(), $2.modes()) }
|	modes ',' mode { $$.node = mergeModes($1.modes(), $3.modes()) }

mode:
	ISOLATION LEVEL SERIALIZABLE     { $$.node = ast.TransactionModes{Isolation: "serializable"} }
|	ISOLATION LEVEL REPEATABLE READ  { $$.node = ast.TransactionModes{Isolation: "repeatable read"} }
|	ISOLATION LEVEL READ COMMITTED   { $$.node = ast.TransactionModes{Isolation: "read committed"} }
|	ISOLATION LEVEL READ UNCOMMITTED { $$.node = ast.TransactionModes{Isolation: "read uncommitted"} }
|	READ ONLY                        { $$.node = ast.TransactionModes{Access: ast.ReadOnly} }
|	READ WRITE                       { $$.node = ast.TransactionModes{Access: ast.ReadWrite} }
|	opt_not DEFERRABLE               { $$.node = nil }

maintenance:
	CHECKPOINT                                { $$.node = &ast.Checkpoint{Loc: $1.loc()} }
|	TRUNCATE opt_table table_names identity_restart drop_behavior
	{ $$.node = &ast.Truncate{Loc: $1.loc(), Tables: $3.objectNames(), RestartIdentity: $4.flag()} }
|	VACUUM vacuum_options opt_vacuumed        { $$.node = &ast.Vacuum{Loc: $1.loc(), Options: $2.options(), Tables: $3.objectNames()} }
|	VACUUM INTO STRING                        { $$.node = &ast.Vacuum{Loc: $1.loc(), Into: $3.literal()} }
|	analyze vacuum_options opt_vacuumed       { $$.node = &ast.Analyze{Loc: $1.loc(), Tables: $3.objectNames()} }
|	CLUSTER object_name BY '(' order_list ')' { $$.node = &ast.Cluster{Loc: $1.loc(), Table: $2.objectName(), Keys: $5.order()} }
|	CLUSTER object_name USING                 { return p.unsupportedWithHint($3, "CLUSTER USING an index", "Use CLUSTER table BY (columns).") }

opt_table: /* empty */ | TABLE

identity_restart:
	/* empty */       { $$.node = false }
|	CONTINUE IDENTITY { $$.node = false }
|	RESTART IDENTITY  { $$.node = true }

vacuum_options:
	options
|	vacuum_words

vacuum_words:
	/* empty */              { $$.node = nil }
|	vacuum_words vacuum_word { $$.node = append($1.options(), p.option($2, nil)) }

// A table's list of columns is dropped: it only narrows the gathering of statistics.
opt_vacuumed:
	/* empty */ { $$.node = nil }
|	vacuumed

vacuumed:
	object_name opt_columns              { $$.node = list[ast.ObjectName]($1) }
|	vacuumed ',' object_name opt_columns { $$.node = extend[ast.ObjectName]($1, $3) }

vacuum_word: FULL | FREEZE | VERBOSE | analyze

/* Names. A single word has no node: p.ident reads it from the text. */

table_name:
	object_name
|	object_name '*'
|	ONLY object_name { $$ = $2 }

table_names:
	table_name                 { $$.node = list[ast.ObjectName]($1) }
|	table_names ',' table_name { $$.node = extend[ast.ObjectName]($1, $3) }

object_name:
	name             { $$.node = p.objectName(p.ident($1)) }
|	RUNNING_OR_FINAL { $$.node = p.objectName(p.ident($1)) }
|	dotted_name      { $$.node = p.objectName($1.idents()...) }

object_names:
	object_name                  { $$.node = list[ast.ObjectName]($1) }
|	object_names ',' object_name { $$.node = extend[ast.ObjectName]($1, $3) }

function_name:
	function_word { $$.node = p.objectName(p.ident($1)) }
|	dotted_name   { $$.node = p.objectName($1.idents()...) }

dotted_name:
	name '.' label        { $$.node = []ast.Ident{p.ident($1), p.ident($3)} }
|	dotted_name '.' label { $$.node = append($1.idents(), p.ident($3)) }

opt_columns:
	/* empty */ { $$.node = nil }
|	columns

columns:
	'(' column_list ')' { $$.node = $2.node }

column_list:
	column_name                 { $$.node = []ast.Ident{p.ident($1)} }
|	column_list ',' column_name { $$.node = append($1.idents(), p.ident($3)) }

name: IDENT | plain_keyword | suffix_keyword | call_keyword | QUALIFY | ASOF
column_name: name | VALUES
function_word: IDENT | plain_keyword | suffix_keyword | LEFT | RIGHT
bare_alias: IDENT | plain_keyword | suffix_keyword | call_keyword
bare_label: IDENT | plain_keyword | call_keyword | reserved_label
label: name | reserved_label | reserved_keyword | RUNNING_OR_FINAL

plain_keyword:
	ABORT | ADD | AFTER | ALTER | ALWAYS | BEGIN | BY | CASCADE | CHAIN | CHARACTERISTICS | CHECKPOINT | CLUSTER
|	COMMIT | COMMITTED | CONFLICT | CONTINUE | COPY | CURRENT | CYCLE | DATA | DEALLOCATE | DEFINE | DELETE | DESCRIBE | DISCARD
|	DROP | EMPTY | EXCLUDE | EXECUTE | EXPLAIN | FIRST | FOLLOWING | FORCE | GENERATED | GLOBAL | GROUPS | IDENTITY | INHERITS
|	INITIAL | INSERT | ISOLATION | KEY | LAST | LEVEL | LOCAL | MATCH | MATCHES | MATERIALIZED | MEASURES | NEXT | NO
|	NOTHING | OMIT | ONE | OTHERS | OVERRIDING | PARTITION | PAST | PATTERN | PATTERN_OPEN | PER | PRECEDING | PREPARE
|	RANGE | READ | RECURSIVE | RELEASE | RENAME | REPEATABLE | REPLACE | RESET | RESTART | RESTRICT | ROLLBACK | ROWS
|	SAVEPOINT | SEARCH | SEEK | SERIALIZABLE | SESSION | SET | SHOW | SKIP | START | SUBSET | TEMP | TEMPORARY | TIES
|	TIMEOUT | TRANSACTION | TRUNCATE | TYPE | UNBOUNDED | UNCOMMITTED | UNKNOWN | UNLOGGED | UNMATCHED | UPDATE
|	VACUUM | VIEW | WITHIN | WORK | WRITE | ZONE
|	ADVANCE | LIVE | SUBSCRIBE | WAIT
|	CLOSE | CURSOR | DECLARE | MOVE
|	FUNCTION | RETURN | RETURNS
|	COMMENT | CONCURRENTLY | INDEX | LOCK | LOCKED | MODE | NOWAIT | OF | SHARE

// These can continue an expression, so they name an output column only after AS.
suffix_keyword: DAY | ESCAPE | HOUR | MINUTE | MONTH | OVER | SECOND | YEAR

// These have a syntax of their own before a parenthesis, so they name no function.
call_keyword: EXISTS | EXTRACT | INTERVAL | OVERLAY | POSITION | ROW | SUBSTRING | TIME | TIMESTAMP | TRIM | TRY_CAST

// These reserved words name an output column even without AS.
reserved_label:
	ALL | ANALYSE | ANALYZE | ANY | ASC | ASYMMETRIC | BOTH | CASE | CAST | CHECK | COLUMN | CONSTRAINT | CROSS
|	DEFAULT | DEFERRABLE | DESC | DISTINCT | DO | ELSE | END | FALSE | FOREIGN | FREEZE | FULL | INNER | JOIN | LATERAL
|	LEADING | LEFT | NATURAL | NULL | ONLY | OUTER | PLACING | PRIMARY | REFERENCES | RIGHT | SOME | SYMMETRIC | TABLE
|	TABLESAMPLE | THEN | TRAILING | TRUE | UNIQUE | USING | VALUES | VALUE_FUNCTION | VARIADIC | VERBOSE | WHEN

reserved_keyword:
	AND | ARRAY | AS | BETWEEN | COLLATE | CREATE | EXCEPT | FETCH | FOR | FROM | GROUP | HAVING | ILIKE | IN
|	INTERSECT | INTO | IS | ISNULL | LIKE | LIMIT | NOT | NOTNULL | OFFSET | ON | OR | ORDER | OVERLAPS | RETURNING
|	SELECT | SIMILAR | TO | UNION | WHERE | WINDOW | WITH

%%
