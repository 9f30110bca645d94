SELECT (SELECT count(*) FROM visitors a, visitors b WHERE a.country = c.country AND b.visitor = c.country) FROM countries c;
