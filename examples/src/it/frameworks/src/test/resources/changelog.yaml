databaseChangeLog:
  - changeSet:
      id: tables
      author: test
      changes:
        - createTable:
            tableName: album
            remarks: What's for sale
            columns:
              - column: {name: id, type: bigint, autoIncrement: true, startWith: 100, constraints: {primaryKey: true, primaryKeyName: album_pk}}
              - column: {name: title, type: varchar(10), remarks: As printed, constraints: {nullable: false, unique: true}}
              - column: {name: version, type: int}
              - column: {name: format, type: nvarchar(10), defaultValue: "C\\D's"}
              - column: {name: price, type: "number(8, 2)", defaultValueNumeric: 9.99}
              - column: {name: live, type: boolean, defaultValueBoolean: false}
              - column: {name: token, type: uuid}
              - column: {name: released, type: date}
              - column: {name: recorded, type: datetime, defaultValueComputed: CURRENT_TIMESTAMP}
              - column: {name: added, type: timestamp with time zone}
              - column: {name: sold, type: timestamp with time zone}
              - column: {name: notes, type: clob}
        - createTable:
            tableName: track
            columns:
              - column: {name: album, type: bigint, constraints: {foreignKeyName: of_album, references: album(id)}}
              - column: {name: album_key, type: int, constraints: {nullable: false}}
              - column: {name: name, type: text}
  - changeSet:
      id: countries
      author: test
      changes:
        - createTable:
            tableName: land
            columns:
              - column: {name: code, type: char(2), constraints: {primaryKey: true}}
              - column: {name: label, type: varchar(20)}
        - renameTable: {oldTableName: land, newTableName: country}
        - renameColumn: {tableName: country, oldColumnName: label, newColumnName: name}
        - addColumn: {tableName: country, columns: [column: {name: people, type: int}]}
        - addDefaultValue: {tableName: country, columnName: people, defaultValueNumeric: 0}
        - addNotNullConstraint: {tableName: country, columnName: name}
        - createView: {viewName: big_country, selectQuery: SELECT code FROM country WHERE code <> 'NO'}
  - changeSet:
      id: data
      author: test
      preConditions:
        - tableExists: {tableName: COUNTRY}
        - columnExists: {tableName: country, columnName: people}
        - foreignKeyConstraintExists: {foreignKeyTableName: track, foreignKeyName: of_album}
        - not: [indexExists: {tableName: track, indexName: by_position}]
      changes:
        - insert: {tableName: country, columns: [column: {name: code, value: "NO"}, column: {name: name, value: Norge}]}
        - loadUpdateData: {tableName: country, primaryKey: code, file: countries.csv}
        - update: {tableName: country, columns: [column: {name: people, valueNumeric: 6}], where: code = 'NO'}
      rollback:
        - delete: {tableName: country}
  - changeSet:
      id: keys
      author: test
      changes:
        - createIndex: {tableName: track, indexName: by_position, unique: true, columns: [column: {name: album}, column: {name: album_key}]}
        - addUniqueConstraint: {tableName: country, constraintName: one_name, columnNames: name}
        - addForeignKeyConstraint:
            {constraintName: in_country, baseTableName: album, baseColumnNames: format, referencedTableName: country, referencedColumnNames: code}
        - dropForeignKeyConstraint: {constraintName: in_country, baseTableName: album}
        - modifyDataType: {tableName: country, columnName: people, newDataType: bigint}
      rollback:
        - dropUniqueConstraint: {tableName: country, constraintName: one_name}
        - dropIndex: {tableName: track, indexName: by_position}
  - changeSet:
      id: only-here
      author: test
      dbms: dorislite
      preConditions:
        - uniqueConstraintExists: {tableName: country, constraintName: one_name}
        - indexExists: {tableName: track, indexName: by_position}
        - viewExists: {viewName: big_country}
      changes:
        - addPrimaryKey: {tableName: track, columnNames: "album, album_key"}
        - sql: CREATE MATERIALIZED VIEW lengths AS SELECT album, count(*) FROM track GROUP BY album
      rollback:
        - sql: DROP MATERIALIZED VIEW lengths ON track
        - dropPrimaryKey: {tableName: track}
