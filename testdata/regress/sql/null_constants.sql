-- regress: default settings only
-- Constant folding lets a NULL decide a strict call, whatever its other operands would raise.
SELECT -s | NULL::smallint AS bits, -s > NULL AS greater, (NULL::integer BETWEEN -s AND 1)::integer + -s AS total
FROM (VALUES (1::smallint), ('-32768')) AS t(s);
