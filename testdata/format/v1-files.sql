-- The release that wrote format 1 made v1-files.db of these statements. The file had a UUID column and two binary ones.
CREATE VIEW named AS SELECT upper(left(ids.id, 8)) AS id, upper(word) AS word, blob FROM 'days/day=1/ids.parquet';
CREATE VIEW called AS SELECT * FROM read_parquet('days/*/ids.parquet') WHERE id LIKE 'c4%';
