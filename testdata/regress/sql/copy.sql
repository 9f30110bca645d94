-- COPY from and to the client.
CREATE TABLE t (id serial PRIMARY KEY, name text, price numeric(6,2) DEFAULT 1 CHECK (price > 0));
COPY t (name, price) FROM STDIN;
tab\there	1.5
\N	2
\.
COPY t (name) FROM STDIN WITH (FORMAT csv, HEADER) WHERE name <> 'skipped';
name
"a, ""quoted"" name"
skipped
\.
COPY t TO STDOUT;
COPY t (id) TO STDOUT (FORMAT json, ARRAY);
COPY t (price, name) TO STDOUT CSV HEADER;
COPY (SELECT count(*), NULL FROM t) TO STDOUT (DELIMITER '|', NULL 'none');

-- A COPY that fails loads nothing.
COPY t FROM STDIN;
10	fine	1
11	bad	cheap
\.
COPY t FROM STDIN;
10	fine	1
11	free	0
\.
COPY t FROM STDIN;
10	fine	1
1	again	1
\.
SELECT count(*) FROM t;
COPY t (nome) TO STDOUT;
COPY t FROM 'no such file.csv';
COPY t TO 'out.bin' (FORMAT binary);
