SELECT length('日本語'), upper('é'), initcap('hello wORLD'), left('abcde', -2), right('abcde', 2), reverse('añb');
SELECT substring('abcde' FROM 0 FOR 3), overlay('abcde' PLACING 'XY' FROM 2), position('c' IN 'éabc'), trim(BOTH 'x' FROM 'xaxx');
SELECT lpad('7', 4, 'ab'), rpad('abcde', 2), translate('12345', '143', 'ax'), split_part('a,b,c', ',', -1), repeat('ab', 2);
SELECT concat(1, NULL, true), concat_ws('-', 'a', NULL, 2), 'n=' || 1.50 AS joined, format('%2$s %1$L [%3$-4I]', 'it''s', 5, 'é');
SELECT repeat('abc', 1000000000);
SELECT 'abcd'::varchar(2) AS cut, quote_ident('日本'), quote_ident('select'), quote_literal('a\b');

SELECT s, s LIKE '%a_c%' AS "like", s ILIKE 'É%' AS "ilike", s LIKE '%!%' ESCAPE '!' AS percent, s SIMILAR TO '(a|b|c)+' AS "similar"
FROM unnest(ARRAY['abc', 'éaéc', '50%', NULL]) AS s;
SELECT substring('x=12&y=345' SIMILAR '%#"[0-9]+#"%' ESCAPE '#'), substring('x=12' FROM '=(\d+)');
SELECT regexp_match('ab', '(x)?(b)'), regexp_replace('abc', 'b*', 'X', 'g'), regexp_replace('a b', '(\w) (\w)', '\2 \1');
SELECT regexp_count('aaa', '^a', 2), regexp_instr('é1 22', '\d+', 1, 2), regexp_split_to_array('a  b', '\s*');
SELECT (regexp_matches('x=12&y=345', '(\w)=(\d+)', 'g'))[2];
SELECT * FROM regexp_matches('a"b, ,', '([^,]*),(x)?', 'g') WITH ORDINALITY AS t(groups, place);
SELECT regexp_match('a', '(', 'g');
SELECT regexp_count('a', '(', 0);

SELECT a[2], a[2:], a || 4 AS appended, array_remove(a, NULL), array_position(a, NULL), array_sort(a, true), a @> '{3}' AS has
FROM (VALUES ('{3,NULL,1}'::integer[]), ('{}'), (NULL)) AS t(a);
SELECT string_to_array('a,,b', ',', ''), array_to_string(ARRAY[1.5, NULL], '/', '?'), ARRAY['a b', '', 'null'];

SELECT j -> 'a' AS a, j ->> 'b' AS b, j #>> '{c,-1,d}' AS d, json_typeof(j -> 'c')
FROM (VALUES ('{"a": 1, "b": "q\"\u00e9", "c": ["]", {"d": null}], "a": [2]}'::json)) AS t(j);
SELECT e FROM json_array_elements_text('[1, "a", null, {"b": 2}]') AS e;
SELECT json_object_keys('{"a": {"x": 1}, "b": 2}');
SELECT json_build_object('t', TIMESTAMP '2024-01-01 10:00', 'a', ARRAY[1, NULL]);

-- What PostgreSQL has and minidb lacks is told apart from a misspelling.
SELECT to_tsvector('a');
SELECT splitpart('a', ',', 1);
SELECT 'aa' ~ '(a)\1';

SELECT '日' ~* '[[:upper:]]' AS any_letter, to_char('Infinity'::float8, '9.99EEEE');
SELECT quote_ident('interval');

-- Words are Unicode's, and the first quantifier decides whether the whole match is the longest or the shortest.
SELECT 'café' ~ '\mcaf\M' AS inside, 'un café' ~ '\mcafé\M' AS whole, 'a b' ~ '\Mb' AS wrong_side, substring('foobar' FROM 'o*?b.*');
SELECT regexp_match('abcd', '(a|ab)(c|bcd)?(.*)'), regexp_replace('été, hiver', '\y', '|', 'g');
SELECT a @> a AS itself, a @> (a || 0) AS more, a && ARRAY[NULL, 40] AS overlaps FROM (SELECT array_agg(41 - i) FROM generate_series(1, 40) i) t(a);
SELECT translate('héllo', 'lél', 'LE'), btrim('ééaéb', 'éb'), reverse('aéz'), (' {1, NULL,"3"}' || '')::int[];
