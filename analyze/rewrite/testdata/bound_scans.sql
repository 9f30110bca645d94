SELECT id FROM events WHERE 2990 < id AND visitor IN (3, NULL, 1) AND ts < 5000000000 AND score > ts - 2000;
