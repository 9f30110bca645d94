SELECT a.id, b.id FROM events a, events b WHERE (a.id = b.id + 1 AND a.score > 2) OR (b.score < 1 AND a.id = b.id + 1);
SELECT a.id, b.id FROM events a LEFT JOIN events b ON a.id = b.score OR (a.id = b.score AND b.id > 3);
SELECT id FROM events WHERE (score > 0 AND 10 / score <> 1) OR (score < 0 AND 10 / score <> 1);
SELECT id FROM events WHERE (id > 1 AND random() < 2) OR (score > 1 AND random() < 2);
