-- The release that wrote format 1 made v1-types.db of these statements.
CREATE TABLE t (
	id text DEFAULT replace(gen_random_uuid(), '-', ''),
	doc jsonb DEFAULT '{"b":1, "a":2}'::jsonb CHECK (jsonb_typeof(doc) = 'object' AND doc::jsonb::text <> '{"z":0}'),
	built text DEFAULT jsonb_build_object('b', 1, 'a', 2),
	code char(4) DEFAULT 'ab'::char(4)
);
INSERT INTO t (doc, code) VALUES ('{"y" : 1e2, "x": [1,2]}', 'ab ');
CREATE VIEW v AS
SELECT doc::jsonb AS doc, jsonb_extract_path(doc, 'x'), e, to_jsonb(doc) || '{"a":0}' AS merged, code::char(5) || '|' AS code
FROM t, jsonb_array_elements_text('[[1,2]]') e;
