-- INSERT, UPDATE, DELETE, RETURNING and ON CONFLICT.
CREATE TABLE stock (item text PRIMARY KEY, qty integer DEFAULT 0 CHECK (qty < 100), tag text UNIQUE);
INSERT INTO stock VALUES ('nail', 10), ('bolt', DEFAULT) RETURNING item, qty + 1 AS next;
INSERT INTO stock SELECT item || '2', qty FROM stock RETURNING *, (SELECT count(*) FROM stock) AS before;
UPDATE stock SET qty = qty + (SELECT max(qty) FROM stock) WHERE item LIKE 'b%' RETURNING *;
UPDATE stock SET qty = DEFAULT WHERE false RETURNING item;
UPDATE stock s SET qty = d.qty FROM (VALUES ('nail', 3), ('nail', 3), ('none', 1)) AS d (item, qty)
WHERE s.item = d.item RETURNING s.item, d.qty;
DELETE FROM stock USING (VALUES ('nail2'), ('nail2'), ('bolt2')) AS gone (item) WHERE stock.item = gone.item RETURNING stock.*;
WITH few AS (SELECT item FROM stock WHERE qty < 5) UPDATE stock SET tag = 'low' WHERE item IN (SELECT item FROM few);
SELECT * FROM stock ORDER BY item;

-- An error in RETURNING undoes the write.
DELETE FROM stock RETURNING 1 / (qty - 3);
SELECT count(*) FROM stock;

INSERT INTO stock VALUES ('nail', 1), ('nut', 2), ('nut', 3) ON CONFLICT DO NOTHING RETURNING *;
INSERT INTO stock VALUES ('pin', 1, 'low') ON CONFLICT (item) DO NOTHING;
INSERT INTO stock VALUES ('pin', 1, 'low'), ('pin', 2, 'new'), ('peg', 3, 'new') ON CONFLICT DO NOTHING RETURNING *;
INSERT INTO stock VALUES ('nail', 500) ON CONFLICT DO NOTHING;
INSERT INTO stock VALUES ('nut', 5), ('cog', 1), ('nail', 7)
ON CONFLICT (item) DO UPDATE SET qty = stock.qty + excluded.qty RETURNING *;
INSERT INTO stock AS s VALUES ('nut', 1), ('nut', 50), ('cog', 0)
ON CONFLICT ON CONSTRAINT stock_pkey DO UPDATE SET qty = excluded.qty WHERE excluded.qty > s.qty RETURNING *;
INSERT INTO stock VALUES ('nut', 1), ('nut', 2) ON CONFLICT (item) DO UPDATE SET qty = excluded.qty;
INSERT INTO stock VALUES ('new', 1), ('new', 2) ON CONFLICT (item) DO UPDATE SET qty = excluded.qty;
INSERT INTO stock VALUES ('nut', 60) ON CONFLICT (item) DO UPDATE SET qty = stock.qty + excluded.qty;
INSERT INTO stock VALUES ('nut', 1) ON CONFLICT (item) DO UPDATE SET tag = 'low';
INSERT INTO stock VALUES ('nut', 1) ON CONFLICT (qty) DO NOTHING;
-- The first row moves the key out of the second's way.
INSERT INTO stock VALUES ('cog', 8), ('cog', 9) ON CONFLICT (item) DO UPDATE SET item = 'old cog' RETURNING *;
INSERT INTO stock VALUES ('cog', 0) ON CONFLICT (item) DO UPDATE SET qty = (SELECT count(*) FROM stock) RETURNING *;
SELECT * FROM stock ORDER BY item;

INSERT INTO pg_class VALUES (1);
UPDATE missing SET a = 1;
