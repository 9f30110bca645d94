WITH once AS (SELECT * FROM visitors), unused AS (SELECT * FROM events) SELECT country FROM once;
WITH twice AS (SELECT * FROM countries) SELECT a.code FROM twice a, twice b;
WITH kept AS MATERIALIZED (SELECT code FROM countries) SELECT code FROM kept;
WITH looped AS (SELECT max(id) AS top FROM events) SELECT (SELECT top + visitor FROM looped) FROM visitors;
