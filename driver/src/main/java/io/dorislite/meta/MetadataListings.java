package io.dorislite.meta;

import io.dorislite.command.TableDescription;
import io.dorislite.type.DataType;
import io.dorislite.type.TypeKind;
import java.sql.DatabaseMetaData;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The results of {@link DatabaseMetaData}, each with the columns and the order that its Javadoc lays down. */
final class MetadataListings {
    static final String KEY_NAME = "PRIMARY";

    private MetadataListings() {}

    static Listing schemas(List<String> names) {
        Listing listing = new Listing("TABLE_SCHEM TABLE_CATALOG");
        names.forEach(name -> listing.add(name, null));
        return listing;
    }

    static Listing tableTypes() {
        Listing listing = new Listing("TABLE_TYPE");
        Arrays.stream(TableDescription.Kind.values())
                .map(MetadataListings::tableType)
                .sorted()
                .forEach(listing::add);
        return listing;
    }

    private static String tableType(TableDescription.Kind kind) {
        return kind.name().replace('_', ' ');
    }

    static Listing tables(List<TableDescription> tables, @Nullable List<String> types) {
        Listing listing =
                new Listing("TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM TYPE_NAME"
                        + " SELF_REFERENCING_COL_NAME REF_GENERATION");
        tables.stream()
                .filter(table -> types == null || types.stream().anyMatch(tableType(table.kind())::equalsIgnoreCase))
                .sorted(Comparator.comparing(table -> tableType(table.kind())))
                .forEach(table -> listing.add(
                        null,
                        table.schema(),
                        table.name(),
                        tableType(table.kind()),
                        table.comment(),
                        null,
                        null,
                        null,
                        null,
                        null));
        return listing;
    }

    static Listing columns(List<TableDescription> tables, Predicate<String> requested) {
        Listing listing = new Listing(
                "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE:int TYPE_NAME COLUMN_SIZE:int"
                        + " BUFFER_LENGTH:int DECIMAL_DIGITS:int NUM_PREC_RADIX:int NULLABLE:int REMARKS COLUMN_DEF"
                        + " SQL_DATA_TYPE:int SQL_DATETIME_SUB:int CHAR_OCTET_LENGTH:int ORDINAL_POSITION:int IS_NULLABLE"
                        + " SCOPE_CATALOG SCOPE_SCHEMA SCOPE_TABLE SOURCE_DATA_TYPE:short IS_AUTOINCREMENT IS_GENERATEDCOLUMN");
        for (TableDescription table : tables) {
            for (int index = 0; index < table.columns().size(); index++) {
                TableDescription.Field column = table.columns().get(index);
                JdbcType type = JdbcType.of(column.type());
                if (requested.test(column.name())) {
                    listing.add(
                            null,
                            table.schema(),
                            table.name(),
                            column.name(),
                            type.code(),
                            type.name(),
                            type.precision(),
                            null,
                            digits(column.type()),
                            radix(column.type()),
                            column.nullable() ? DatabaseMetaData.columnNullable : DatabaseMetaData.columnNoNulls,
                            column.comment(),
                            column.defaultValue(),
                            null,
                            null,
                            column.type().isString() ? type.precision() : null,
                            index + 1,
                            yesOrNo(column.nullable()),
                            null,
                            null,
                            null,
                            null,
                            yesOrNo(column.autoIncrement()),
                            yesOrNo(column.generated()));
                }
            }
        }
        return listing;
    }

    static Listing primaryKeys(List<TableDescription> tables) {
        Listing listing = new Listing("TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME KEY_SEQ:short PK_NAME");
        for (TableDescription table : tables) {
            table.uniqueKey().stream()
                    .sorted(String.CASE_INSENSITIVE_ORDER)
                    .forEach(column -> listing.add(
                            null,
                            table.schema(),
                            table.name(),
                            column,
                            table.uniqueKey().indexOf(column) + 1,
                            KEY_NAME));
        }
        return listing;
    }

    static Listing indexes(List<TableDescription> tables, boolean onlyUnique) {
        Listing listing = new Listing(
                "TABLE_CAT TABLE_SCHEM TABLE_NAME NON_UNIQUE:boolean INDEX_QUALIFIER INDEX_NAME TYPE:short"
                        + " ORDINAL_POSITION:short COLUMN_NAME ASC_OR_DESC CARDINALITY:long PAGES:long FILTER_CONDITION");
        tables.forEach(
                table -> addIndex(listing, table, new TableDescription.Index(KEY_NAME, table.uniqueKey()), true));
        if (!onlyUnique) {
            tables.forEach(table -> table.indexes().stream()
                    .sorted(Comparator.comparing(TableDescription.Index::name))
                    .forEach(index -> addIndex(listing, table, index, false)));
        }
        return listing;
    }

    private static void addIndex(Listing listing, TableDescription table, TableDescription.Index index, boolean isKey) {
        for (int position = 0; position < index.columns().size(); position++) {
            listing.add(
                    null,
                    table.schema(),
                    table.name(),
                    !isKey,
                    null,
                    index.name(),
                    isKey ? DatabaseMetaData.tableIndexClustered : DatabaseMetaData.tableIndexOther,
                    position + 1,
                    index.columns().get(position),
                    isKey ? "A" : null,
                    null,
                    null,
                    null);
        }
    }

    static Listing rowIdentifiers(List<TableDescription> tables, boolean mayBeNullable) {
        Listing listing =
                new Listing("SCOPE:short COLUMN_NAME DATA_TYPE:int TYPE_NAME COLUMN_SIZE:int BUFFER_LENGTH:int"
                        + " DECIMAL_DIGITS:short PSEUDO_COLUMN:short");
        for (TableDescription table : tables) {
            List<TableDescription.Field> key = table.columns().stream()
                    .filter(column -> table.uniqueKey().contains(column.name()))
                    .toList();
            if (mayBeNullable || key.stream().noneMatch(TableDescription.Field::nullable)) {
                for (TableDescription.Field column : key) {
                    JdbcType type = JdbcType.of(column.type());
                    listing.add(
                            DatabaseMetaData.bestRowSession,
                            column.name(),
                            type.code(),
                            type.name(),
                            type.precision(),
                            null,
                            digits(column.type()),
                            DatabaseMetaData.bestRowNotPseudo);
                }
            }
        }
        return listing;
    }

    static Listing types() {
        Listing listing =
                new Listing("TYPE_NAME DATA_TYPE:int PRECISION:int LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS"
                        + " NULLABLE:short CASE_SENSITIVE:boolean SEARCHABLE:short UNSIGNED_ATTRIBUTE:boolean"
                        + " FIXED_PREC_SCALE:boolean AUTO_INCREMENT:boolean LOCAL_TYPE_NAME MINIMUM_SCALE:short"
                        + " MAXIMUM_SCALE:short SQL_DATA_TYPE:int SQL_DATETIME_SUB:int NUM_PREC_RADIX:int");
        Arrays.stream(TypeKind.values())
                .filter(kind -> kind != TypeKind.NULL
                        && kind != TypeKind.TIME
                        && kind != TypeKind.VARBINARY
                        && kind != TypeKind.AGG_STATE)
                .map(MetadataListings::widest)
                .filter(type -> !type.isComposite())
                .sorted(Comparator.comparingInt(type -> JdbcType.of(type).code()))
                .forEach(type -> {
                    JdbcType jdbc = JdbcType.of(type);
                    String quote = type.isString() || type.isDated() || type.isAddress() ? "'" : null;
                    int searchable = type.isSketch() ? DatabaseMetaData.typePredNone : DatabaseMetaData.typeSearchable;
                    listing.add(
                            jdbc.name(),
                            jdbc.code(),
                            jdbc.precision(),
                            quote,
                            quote,
                            createParameters(type),
                            DatabaseMetaData.typeNullable,
                            type.isString(),
                            searchable,
                            false,
                            type.is(TypeKind.DECIMAL),
                            type.isInteger() && !type.is(TypeKind.LARGEINT),
                            jdbc.name(),
                            0,
                            type.scale(),
                            null,
                            null,
                            radix(type));
                });
        return listing;
    }

    private static DataType widest(TypeKind kind) {
        return switch (kind) {
            case DECIMAL -> DataType.decimal(DataType.MAX_DECIMAL_DIGITS, DataType.MAX_DECIMAL_DIGITS);
            case CHAR -> DataType.fixedChar(DataType.MAX_CHAR_BYTES);
            case VARCHAR -> DataType.varchar(DataType.MAX_VARCHAR_BYTES);
            case DATETIME, TIMESTAMPTZ -> new DataType(kind, 0, DataType.MAX_SECOND_DIGITS);

            default -> new DataType(kind, 0, 0);
        };
    }

    private static @Nullable String createParameters(DataType widest) {
        if (widest.precision() > 0) {
            return widest.scale() > 0 ? "PRECISION,SCALE" : "LENGTH";
        }
        return widest.scale() > 0 ? "SCALE" : null;
    }

    static @Nullable Integer digits(DataType type) {
        return type.isString() || type.isFloating() || type.isSketch() || type.isNested() || type.isAddress()
                ? null
                : type.scale();
    }

    static @Nullable Integer radix(DataType type) {
        return type.isNumeric() ? 10 : null;
    }

    private static String yesOrNo(boolean value) {
        return value ? "YES" : "NO";
    }
}
