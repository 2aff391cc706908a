package io.dorislite.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.DatabaseMetaData;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MetadataTest extends JdbcFixture {
    private DatabaseMetaData meta;

    @BeforeEach
    void createTables() throws SQLException {
        run(
                "CREATE TABLE my_orders (shop INT NOT NULL, id BIGINT NOT NULL, total DECIMAL(9,2) DEFAULT '1.5' COMMENT 'net') UNIQUE KEY (shop, id)",
                "CREATE TABLE myXorders (at DATETIME(3))");
        meta = connection.getMetaData();
    }

    @Test
    void patternsIgnoreCaseAndHonourTheEscape() throws SQLException {
        assertThat(cells(meta.getTables(null, "main", "MY_orders", null), "TABLE_NAME"))
                .containsExactlyInAnyOrder("my_orders", "myXorders");
        assertThat(cells(meta.getTables("", "%", "%y\\_%s", new String[] {"TABLE"}), "TABLE_SCHEM", "TABLE_NAME"))
                .containsExactly("main my_orders");
        assertThat(cells(meta.getTables("other", null, null, null))).isEmpty();
        assertThat(cells(meta.getTables(null, "main", null, new String[] {"VIEW"})))
                .isEmpty();
        assertThat(cells(meta.getSchemas(null, "m%"), "TABLE_SCHEM")).containsExactly("main");
        assertThat(cells(meta.getCatalogs())).isEmpty();
    }

    @Test
    void describesColumnsAndKeys() throws SQLException {
        assertThat(cells(
                        meta.getColumns(null, "main", "my%", "%t%"),
                        "COLUMN_NAME",
                        "TYPE_NAME",
                        "COLUMN_SIZE",
                        "DECIMAL_DIGITS",
                        "ORDINAL_POSITION",
                        "IS_NULLABLE",
                        "REMARKS"))
                .containsExactlyInAnyOrder("total DECIMAL 9 2 3 YES net", "at DATETIME 23 3 1 YES ");
        assertThat(cells(meta.getPrimaryKeys(null, "main", "my_orders"), "COLUMN_NAME", "KEY_SEQ"))
                .containsExactly("id 2", "shop 1");
        assertThat(cells(meta.getIndexInfo(null, "main", "%", true, true), "COLUMN_NAME", "NON_UNIQUE"))
                .containsExactly("shop 0", "id 0");
        assertThat(cells(meta.getBestRowIdentifier(null, null, "my_orders", 0, false), "COLUMN_NAME"))
                .containsExactly("shop", "id");
        assertThat(cells(meta.getFunctions(null, null, "sum"), "FUNCTION_NAME")).containsOnly("sum");
    }

    @Test
    void listsIndexesAndForeignKeys() throws SQLException {
        run(
                "CREATE TABLE line (n INT, order_id BIGINT, shop INT, INDEX of_order (order_id, shop), INDEX by_n (n))",
                "ALTER TABLE line ADD CONSTRAINT f FOREIGN KEY (shop, order_id) REFERENCES my_orders (shop, id)",
                "ALTER TABLE line ADD CONSTRAINT unenforced UNIQUE (n)");
        assertThat(cells(
                        meta.getIndexInfo(null, "main", "line", false, true),
                        "INDEX_NAME",
                        "ORDINAL_POSITION",
                        "COLUMN_NAME",
                        "NON_UNIQUE"))
                .containsExactly("by_n 1 n 1", "of_order 1 order_id 1", "of_order 2 shop 1");
        assertThat(cells(meta.getIndexInfo(null, "main", "line", true, true))).isEmpty();
        for (ResultSet keys : List.of(
                meta.getImportedKeys(null, "main", "line"),
                meta.getExportedKeys(null, null, "MY_ORDERS"),
                meta.getCrossReference(null, "main", "my_orders", null, "main", "line"))) {
            assertThat(cells(
                            keys,
                            "FK_NAME",
                            "KEY_SEQ",
                            "FKTABLE_NAME",
                            "FKCOLUMN_NAME",
                            "PKTABLE_NAME",
                            "PKCOLUMN_NAME",
                            "PK_NAME"))
                    .containsExactly("f 1 line shop my_orders shop PRIMARY", "f 2 line order_id my_orders id PRIMARY");
        }
        assertThat(cells(meta.getImportedKeys(null, "main", "my_orders"))).isEmpty();
        assertThat(cells(meta.getExportedKeys(null, "main", "myXorders"))).isEmpty();
    }

    @Test
    void describesAStatementBeforeItRuns() throws SQLException {
        ResultSetMetaData columns = prepare("SELECT total AS net, id + 1 FROM my_orders WHERE id = ?")
                .getMetaData();
        assertThat(List.of(
                        columns.getColumnLabel(1),
                        columns.getColumnName(1),
                        columns.getTableName(1),
                        columns.getSchemaName(1),
                        columns.getTableName(2)))
                .containsExactly("net", "total", "my_orders", "main", "");
        PreparedStatement insert = prepare("INSERT INTO my_orders (total, id, shop) VALUES (?, 1, ?)");
        assertThat(insert.getMetaData()).isNull();
        ParameterMetaData parameters = insert.getParameterMetaData();
        assertThat(List.of(parameters.getParameterType(1), parameters.getScale(1), parameters.getParameterType(2)))
                .containsExactly(Types.DECIMAL, 2, Types.INTEGER);
    }

    @Test
    void whatItSaysOfItselfHolds() throws SQLException {
        assertThat(meta.supportsAlterTableWithAddColumn() && meta.supportsAlterTableWithDropColumn())
                .isTrue();
        run("ALTER TABLE myXorders ADD COLUMN n INT", "ALTER TABLE myXorders DROP COLUMN n");
        assertThat(meta.supportsSubqueriesInQuantifieds()).isTrue();
        assertThat(firstRow("SELECT 2 > ALL (SELECT 1)").getBoolean(1)).isTrue();
        String longest = "t".repeat(meta.getMaxTableNameLength());
        run("CREATE TABLE " + longest + " (n INT)");
        assertState("54000", () -> run("CREATE TABLE t" + longest + " (n INT)"));
        assertState("42000", () -> connection.setHoldability(ResultSet.CLOSE_CURSORS_AT_COMMIT));
        assertState("42000", () -> statement.setMaxFieldSize(2));

        assertThat(meta.supportsOpenCursorsAcrossRollback()).isTrue();
        connection.setAutoCommit(false);
        createNumbers(50_000);
        ResultSet uncommitted = prepare("SELECT n FROM numbers").executeQuery();
        connection.rollback();
        assertThat(cells(uncommitted, "n")).hasSize(50_000);
    }

    @Test
    void everyListedTypeCanBeNamed() throws SQLException {
        for (String type : cells(meta.getTypeInfo(), "TYPE_NAME")) {
            assertThat(firstRow("SELECT CAST(NULL AS " + type + ")").getObject(1))
                    .as(type)
                    .isNull();
        }
    }

    @Test
    void everyMethodAnswersAndLeavesNoStatementOpen() throws Exception {
        for (Method method : DatabaseMetaData.class.getDeclaredMethods()) {
            if (call(method) instanceof ResultSet rows) {
                cells(rows, rows.getMetaData().getColumnLabel(1));
            }
        }
        assertThat(((DorisLiteConnection) connection).statementMap.values())
                .singleElement()
                .isSameAs(statement);
        connection.close();
        for (Method method : DatabaseMetaData.class.getDeclaredMethods()) {
            if (method.getReturnType() == ResultSet.class) {
                assertThatThrownBy(() -> call(method))
                        .as(method.getName())
                        .isInstanceOf(InvocationTargetException.class)
                        .cause()
                        .isInstanceOf(SQLException.class);
            }
        }
    }

    private Object call(Method method) throws ReflectiveOperationException {
        Map<Class<?>, Object> zeros = Map.of(int.class, 0, boolean.class, false);
        return method.invoke(
                meta, Arrays.stream(method.getParameterTypes()).map(zeros::get).toArray());
    }
}
