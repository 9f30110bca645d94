SELECT n, twice FROM visitors, generate_series(1, visitor) AS n, LATERAL (SELECT 2 * n AS twice) s;
SELECT n FROM visitors LEFT JOIN generate_series(1, visitor) AS n ON true;
