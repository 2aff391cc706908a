package io.dorislite.liquibase;

import io.dorislite.type.DataType;
import java.util.Locale;
import liquibase.database.Database;
import liquibase.datatype.DatabaseDataType;
import liquibase.datatype.LiquibaseDataType;
import liquibase.datatype.core.BlobType;
import liquibase.datatype.core.DateTimeType;
import liquibase.datatype.core.NVarcharType;
import liquibase.datatype.core.NumberType;
import liquibase.datatype.core.TimeType;
import liquibase.datatype.core.TimestampType;
import liquibase.datatype.core.VarcharType;

/**
 * The columns for those of Liquibase's types that it would write wrongly. They match what the Hibernate dialect expects.
 * Liquibase may pick one of these classes before it knows the database, so each defers to its parent for any other.
 */
public final class ColumnTypes {
    private ColumnTypes() {}

    /** A changelog's length counts characters, and a column's counts bytes. */
    private static DatabaseDataType text(LiquibaseDataType type) {
        String length = type.getParameters().length == 0
                ? ""
                : type.getParameters()[0].toString().split(" ", -1)[0];
        int bytes = length.matches("[0-9]{1,5}")
                ? Integer.parseInt(length) * DataType.MAX_CHARACTER_BYTES
                : Integer.MAX_VALUE;
        return bytes > DataType.MAX_VARCHAR_BYTES
                ? new DatabaseDataType("STRING")
                : new DatabaseDataType("VARCHAR", bytes);
    }

    private static DatabaseDataType timestamp(LiquibaseDataType type) {
        boolean zoned =
                String.valueOf(type.getRawDefinition()).toUpperCase(Locale.ROOT).matches(".*(TZ|WITH.TIME.?ZONE).*");
        int digits = type.getParameters().length == 0
                ? DataType.MAX_SECOND_DIGITS
                : Math.min(Integer.parseInt(type.getParameters()[0].toString()), DataType.MAX_SECOND_DIGITS);
        return new DatabaseDataType(zoned ? "TIMESTAMPTZ" : "DATETIME", digits);
    }

    public static final class Varchar extends VarcharType {
        @Override
        public int getPriority() {
            return PRIORITY_DATABASE;
        }

        @Override
        public boolean supports(Database database) {
            return database instanceof DorisLiteDatabase;
        }

        @Override
        public DatabaseDataType toDatabaseDataType(Database database) {
            return supports(database) ? text(this) : super.toDatabaseDataType(database);
        }
    }

    public static final class NationalVarchar extends NVarcharType {
        @Override
        public int getPriority() {
            return PRIORITY_DATABASE;
        }

        @Override
        public boolean supports(Database database) {
            return database instanceof DorisLiteDatabase;
        }

        @Override
        public DatabaseDataType toDatabaseDataType(Database database) {
            return supports(database) ? text(this) : super.toDatabaseDataType(database);
        }
    }

    public static final class DateTime extends DateTimeType {
        @Override
        public int getPriority() {
            return PRIORITY_DATABASE;
        }

        @Override
        public boolean supports(Database database) {
            return database instanceof DorisLiteDatabase;
        }

        @Override
        public DatabaseDataType toDatabaseDataType(Database database) {
            return supports(database) ? timestamp(this) : super.toDatabaseDataType(database);
        }
    }

    public static final class Timestamp extends TimestampType {
        @Override
        public int getPriority() {
            return PRIORITY_DATABASE;
        }

        @Override
        public boolean supports(Database database) {
            return database instanceof DorisLiteDatabase;
        }

        @Override
        public DatabaseDataType toDatabaseDataType(Database database) {
            return supports(database) ? timestamp(this) : super.toDatabaseDataType(database);
        }
    }

    public static final class Time extends TimeType {
        @Override
        public int getPriority() {
            return PRIORITY_DATABASE;
        }

        @Override
        public boolean supports(Database database) {
            return database instanceof DorisLiteDatabase;
        }

        @Override
        public DatabaseDataType toDatabaseDataType(Database database) {
            return supports(database) ? new DatabaseDataType("STRING") : super.toDatabaseDataType(database);
        }
    }

    public static final class Blob extends BlobType {
        @Override
        public int getPriority() {
            return PRIORITY_DATABASE;
        }

        @Override
        public boolean supports(Database database) {
            return database instanceof DorisLiteDatabase;
        }

        @Override
        public DatabaseDataType toDatabaseDataType(Database database) {
            return supports(database) ? new DatabaseDataType("STRING") : super.toDatabaseDataType(database);
        }
    }

    public static final class Numeric extends NumberType {
        @Override
        public int getPriority() {
            return PRIORITY_DATABASE;
        }

        @Override
        public boolean supports(Database database) {
            return database instanceof DorisLiteDatabase;
        }

        @Override
        public DatabaseDataType toDatabaseDataType(Database database) {
            return supports(database)
                    ? new DatabaseDataType("DECIMAL", getParameters())
                    : super.toDatabaseDataType(database);
        }
    }
}
