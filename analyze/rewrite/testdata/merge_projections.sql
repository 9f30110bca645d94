SELECT b + 1, c FROM (SELECT visitor AS b, country * 2 AS c FROM visitors);
SELECT c + c FROM (SELECT country * 2 AS c FROM visitors);
