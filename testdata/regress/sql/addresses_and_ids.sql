-- inet and cidr
CREATE TABLE hits (n int, ip inet, id uuid);
INSERT INTO hits VALUES
	(1, '10.1.2.3', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'), (2, '10.1.2.3/8', '{A0EEBC999C0B4EF8BB6D6BB9BD380A11}'),
	(3, '9.255.0.1', '017f22e2-79b0-7cc3-98c4-dc0c0c07398f'), (4, '2001:DB8:0::1', 'c232ab00-9414-11ec-b3c8-9f6bdeced846'), (5, NULL, NULL);
SELECT ip, ip::text AS text, host(ip), masklen(ip), family(ip), ip::cidr AS cidr, broadcast(ip), netmask(ip) FROM hits ORDER BY ip;
SELECT n, ip << '10/8' AS within, ip <<= '10/8' AS or_equal, '::/0' >> ip AS v6, ip && '10.9.9.9' AS overlaps FROM hits ORDER BY n;
SELECT '10.0.0.255'::inet + 1, '10.0.1.0'::inet - '10.0.0.0', ~'10.0.0.0/8'::inet, inet_merge('10.1.0.0/16', '10.2.0.1'), abbrev('10.1/16'::cidr);
SELECT '128'::cidr, '192.168.1'::cidr, '010.0.0.1'::inet, '::1.2.3.4'::inet, set_masklen('10.1.2.0/24'::cidr, 8);
SELECT '10.1.2.3/8'::cidr;
SELECT '10.1.2'::inet;
SELECT 'fe80::1%eth0'::inet;
SELECT '255.255.255.255'::inet + 1;
SELECT '::1'::inet - '10.0.0.1';

-- uuid
SELECT id, count(*), uuid_extract_version(id), uuid_extract_timestamp(id) FROM hits GROUP BY id ORDER BY id;
SELECT count(DISTINCT gen_random_uuid()), bool_and(uuidv7() < uuidv7()) FROM generate_series(1, 100);
SELECT 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1'::uuid;
SELECT id = 'a'::text FROM hits;

-- bytea
SELECT '\xDE ad'::bytea, 'a\\\001'::bytea, 'a'::bytea || '\x00', substring('\x010203'::bytea FROM 2), length('é'::bytea), 258::int2::bytea;
SELECT encode('\x00ff5c41', 'escape'), encode('abc', 'base64'), decode('YW Jj', 'base64'), convert_from('\xe9', 'latin1'), convert_to('é', 'UTF8');
SELECT md5('abc'::bytea), sha224('abc'), crc32('abc'), get_bit('\x02', 1), set_byte('\x0000', 1, 255);
SELECT b LIKE '__' AS two_bytes, b NOT LIKE '%\377' AS other_end FROM (VALUES ('\xff5c'::bytea), ('\xc3a9ff')) v(b);
SELECT string_agg(b, '\x00' ORDER BY b) FROM (VALUES ('\xff'::bytea), ('a')) v(b);
SELECT '\x0'::bytea;
SELECT '\9'::bytea;
SELECT decode('abc', 'base64');
SELECT convert_from('\xff', 'UTF8');
SELECT get_byte('\x00', 1);
