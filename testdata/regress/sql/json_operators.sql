CREATE TABLE docs (id int, j jsonb);
INSERT INTO docs VALUES (1, '{"a": 1, "b": [1, 2, {"c": "x"}]}'), (2, '{"a": 1.0, "a": 10e-1}'), (3, '["a", 1, [2], null]'),
  (4, '"a"'), (5, '{}'), (6, '[]'), (7, '{"b": [{"c": "\u0078"}]}'), (8, '[[2, 2]]'), (9, '[2]'), (10, NULL);
SELECT whole.id, array_agg(part.id ORDER BY part.id) AS contains
FROM docs whole JOIN docs part ON whole.j @> part.j AND part.j <@ whole.j GROUP BY 1 ORDER BY 1;
SELECT id, j ? 'a' AS has, j ?| '{a,b}' AS has_any, j ?& '{a,b,NULL}' AS has_all FROM docs ORDER BY id;
-- A literal beside a JSON value is JSON too.
SELECT '{"a": 1, "b": 2}'::jsonb || '{"b": 3, "c": 4}' AS merged, '[1]'::jsonb || '{"a": 2}' AS appended, '1'::jsonb || '[2]' AS prepended;
SELECT '{"a": 1, "b": 2}'::jsonb - 'a' AS key, '["a", 1, "a"]'::jsonb - 'a' AS strings, '[1, 2, 3]'::jsonb - -1 AS last, '[1]'::jsonb - 1 AS beyond;
SELECT j - 'a' FROM docs WHERE id = 4;
SELECT j - 0 FROM docs WHERE id = 1;
SELECT j @? '$.a' FROM docs;
SELECT json_build_object(timestamp '2024-03-31 01:30', 1, 2.5, 2, true, 3);
