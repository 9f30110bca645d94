SELECT code FROM countries c WHERE code <> '' AND NOT EXISTS (SELECT 1 FROM visitors v WHERE v.country = c.country AND visitor > 4);
SELECT code FROM countries WHERE country IN (SELECT max(country) FROM visitors);
SELECT code FROM countries WHERE country NOT IN (SELECT max(country) FROM visitors);
