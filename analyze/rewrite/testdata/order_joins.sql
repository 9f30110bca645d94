SELECT count(*) FROM countries c, events e, visitors v WHERE c.country = v.country AND v.visitor = e.visitor;
SELECT count(id) FROM visitors LEFT JOIN events USING (visitor);
