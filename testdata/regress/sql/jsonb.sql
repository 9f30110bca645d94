-- jsonb has one spelling, and json compares as it does.
SELECT '{"bb": 1.50e1, "a": 0, "c": [-0, 1e-2, "\u00e9\/"], "a": null}'::jsonb, '1e3'::json::jsonb;
SELECT '{"a": 1, "b": 2}'::json = '{"b":2.0,"a":1}', '[1]'::json = '[1.0]'::jsonb;
SELECT '"\u0000"'::jsonb;
SELECT '"\ud83d"'::jsonb;
SELECT '1e200000'::jsonb;
SELECT (repeat('[', 1001) || repeat(']', 1001))::jsonb;
SELECT repeat('[', 1000000)::json;
SELECT json_build_array((repeat('[', 10000) || repeat(']', 10000))::json);
SELECT ('[' || repeat('1e100000,', 1000) || '0]')::jsonb;

-- Changes
CREATE TABLE docs (id int, j jsonb);
INSERT INTO docs VALUES (1, '{"user": {"name": "Ada", "age": null}, "tags": ["a", null]}'), (2, NULL);
SELECT j['user']['name'], j['tags'][-2], j['nothing'][0], jsonb_strip_nulls(j), jsonb_strip_nulls(j -> 'tags', true) FROM docs ORDER BY id;
SELECT jsonb_set(j, '{user,age}', '36') - 'tags', jsonb_insert(j, '{tags,0}', '0', true) - '{user,x}'::text[], j #- '{user,name}' FROM docs ORDER BY id;
SELECT jsonb_set_lax('{"a": 1}', '{a}', NULL), jsonb_set_lax('{"a": 1}', '{a}', NULL, true, 'delete_key');
SELECT jsonb_pretty('{"a": [1, {}], "b": "c"}');
UPDATE docs SET j['user']['name'] = '"Bo"', j['tags'][3]['k'] = NULL RETURNING j;
UPDATE docs SET j['user']['name']['first'] = '1';
UPDATE docs SET j['tags'][2000000000] = '1';

-- Rows to JSON
CREATE TABLE orders (id int, doc int, at timestamptz, items text[]);
INSERT INTO orders VALUES (7, 1, '2024-03-01 12:00Z', '{a}'), (8, 1, NULL, '{}');
SELECT to_json(o), to_jsonb(o.*) - 'at', row_to_json(ROW(id, ROW('x'))), json_build_object('order', o) -> 'order' -> 'id' FROM orders o ORDER BY id;
SELECT d.id, json_agg(o ORDER BY o.id), jsonb_agg(o.id ORDER BY o.id DESC) FROM docs d LEFT JOIN orders o ON o.doc = d.id GROUP BY 1 ORDER BY 1;
SELECT json_object_agg(id, items), jsonb_object_agg(doc, id), json_agg(id) FILTER (WHERE false) FROM orders;
SELECT jsonb_agg(id) OVER (ORDER BY id) FROM orders;
SELECT array_to_json(array_agg(o)), array_to_json('{1,2}'::int[], true), json_object('{a,1}') FROM orders o;
SELECT json_build_array(VARIADIC '{1,NULL}'::int[]), jsonb_build_object(VARIADIC '{a,b}'::text[]), json_extract_path('{"a": [5]}', VARIADIC '{a,0}');
SELECT json_object_agg(at, id) FROM orders;

-- JSON to rows
SELECT id, e.* FROM docs, jsonb_each_text(j -> 'user') WITH ORDINALITY e ORDER BY 1, 2;
SELECT * FROM json_each('{"b": [1,2], "b": null}');
SELECT * FROM json_to_record('{"n": "12", "t": {"a":1}, "j": "x", "a": [1, "2", null], "l": "{3}", "z": null}')
	AS r(n int, t text, j jsonb, a int[], l _int4, z json, absent date);
SELECT * FROM jsonb_to_recordset('[{"ip": "10.0.0.1"}, {}]') AS (ip inet);
SELECT * FROM json_to_record('{"v": "abc"}') r(v varchar(2));
SELECT * FROM json_to_recordset('[1]') r(v int);
SELECT * FROM json_to_record('{}');
SELECT json_each('{}');
