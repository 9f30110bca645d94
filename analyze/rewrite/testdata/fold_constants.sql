SELECT CASE WHEN 1 > 2 THEN 1 / 0 ELSE visitor END, coalesce(NULL, 2 + 3, 1 / 0) FROM visitors WHERE NOT (visitor < 2 * 2) AND 1 BETWEEN 0 AND 1 + 1;
SELECT CASE WHEN visitor > 99 THEN 1 / 0 END, random() < 2 FROM visitors;
SELECT count(*) FROM events WHERE id > 0 AND 'a' = 'b';
