import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.util.PGInterval;

/** Uses the server through JDBC. The argument is a JDBC URL. */
public class JdbcClient {
    public static void main(String[] args) throws SQLException {
        try (Connection conn = DriverManager.getConnection(args[0]); Statement statement = conn.createStatement()) {
            statement.execute("CREATE TABLE visits (visitor varchar(20), n serial, at timestamp NOT NULL, spent numeric(8,2) DEFAULT 0,"
                    + " PRIMARY KEY (n, visitor)); CREATE INDEX by_time ON visits (at, visitor);"
                    + " COMMENT ON TABLE visits IS 'page views'; COMMENT ON COLUMN visits.spent IS 'in euros'");
            describes(conn.getMetaData());
            queries(conn);
            statement.execute("DROP TABLE visits");
        }
        System.out.println("ok");
    }

    static void describes(DatabaseMetaData meta) throws SQLException {
        expect("[visits|TABLE|page views]", rows(meta.getTables(null, "public", "%", new String[] {"TABLE"}), "TABLE_NAME", "TABLE_TYPE", "REMARKS"));
        expect("[visitor|varchar|20|NO|NO|null, n|int4|10|NO|YES|null, at|timestamp|29|NO|NO|null, spent|numeric|8|YES|NO|in euros]",
                rows(meta.getColumns(null, "public", "visits", "%"), "COLUMN_NAME", "TYPE_NAME", "COLUMN_SIZE", "IS_NULLABLE", "IS_AUTOINCREMENT", "REMARKS"));
        expect("[n|1|visits_pkey, visitor|2|visits_pkey]", rows(meta.getPrimaryKeys(null, "public", "visits"), "COLUMN_NAME", "KEY_SEQ", "PK_NAME"));
        expect("[visits_pkey|f|1|n|A, visits_pkey|f|2|visitor|A, by_time|t|1|at|A, by_time|t|2|visitor|A]",
                rows(meta.getIndexInfo(null, "public", "visits", false, true), "INDEX_NAME", "NON_UNIQUE", "ORDINAL_POSITION", "COLUMN_NAME", "ASC_OR_DESC"));
        expect("[]", rows(meta.getImportedKeys(null, "public", "visits"), "FK_NAME"));
        expect("[]", rows(meta.getExportedKeys(null, "public", "visits"), "FK_NAME"));
        expect(2, rows(meta.getBestRowIdentifier(null, "public", "visits", 0, true), "COLUMN_NAME").size());
        expect(true, rows(meta.getTypeInfo(), "TYPE_NAME", "DATA_TYPE").containsAll(List.of("int4|4", "text|12", "interval|1111", "_int8|2003")));
        expect(true, rows(meta.getSchemas(), "TABLE_SCHEM").contains("public"));
        expect(true, rows(meta.getFunctions(null, null, "date_trunc"), "FUNCTION_NAME").contains("date_trunc"));
        expect(true, meta.getSQLKeywords().contains("ilike"));
    }

    static void queries(Connection conn) throws SQLException {
        try (PreparedStatement insert = conn.prepareStatement("INSERT INTO visits (visitor, at) VALUES (?, ?)", Statement.RETURN_GENERATED_KEYS)) {
            for (String at : List.of("2024-02-29T12:00:00", "2024-02-29T13:30:05")) {
                insert.setString(1, "ada");
                insert.setObject(2, java.time.LocalDateTime.parse(at));
                insert.addBatch();
            }
            insert.executeBatch();
            expect("[1, 2]", rows(insert.getGeneratedKeys(), "n"));
        }
        try (PreparedStatement reluctant = conn.prepareStatement("SELECT k FROM visits MATCH_RECOGNIZE"
                + " (ORDER BY n MEASURES count(*) AS k PATTERN (a+??) DEFINE a AS visitor = ?)")) {
            reluctant.setString(1, "ada");
            expect("[1, 1]", rows(reluctant.executeQuery(), "k"));
        }
        // From its fifth run on, the driver keeps a statement on the server and asks for binary values.
        try (PreparedStatement length = conn.prepareStatement("SELECT max(at) - min(at), array_agg(n ORDER BY n) FROM visits WHERE visitor = ?")) {
            for (int run = 0; run < 7; run++) {
                length.setString(1, "ada");
                ResultSet result = length.executeQuery();
                result.next();
                expect(new PGInterval(0, 0, 0, 1, 30, 5), result.getObject(1));
                expect("[1, 2]", List.of((Integer[]) result.getArray(2).getArray()));
                expect("interval", result.getMetaData().getColumnTypeName(1));
            }
        }
    }

    static List<String> rows(ResultSet result, String... columns) throws SQLException {
        List<String> rows = new ArrayList<>();
        while (result.next()) {
            List<String> values = new ArrayList<>();
            for (String column : columns) {
                values.add(result.getString(column));
            }
            rows.add(String.join("|", values));
        }
        return rows;
    }

    static void expect(Object want, Object got) {
        if (!want.toString().equals(got.toString())) {
            throw new AssertionError("want " + want + ", got " + got);
        }
    }
}
