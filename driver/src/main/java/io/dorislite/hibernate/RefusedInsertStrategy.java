package io.dorislite.hibernate;

import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.query.spi.DomainQueryExecutionContext;
import org.hibernate.query.sqm.internal.DomainParameterXref;
import org.hibernate.query.sqm.mutation.spi.MultiTableHandlerBuildResult;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableInsertStrategy;
import org.hibernate.query.sqm.tree.insert.SqmInsertStatement;

/** Refuses an HQL INSERT that needs a temporary table, since creating one would commit the open transaction. */
final class RefusedInsertStrategy implements SqmMultiTableInsertStrategy {
    private final String entity;

    private RefusedInsertStrategy(String entity) {
        this.entity = entity;
    }

    static SqmMultiTableInsertStrategy of(EntityMappingType entity) {
        return new RefusedInsertStrategy(entity.getEntityName());
    }

    @Override
    public MultiTableHandlerBuildResult buildHandler(
            SqmInsertStatement<?> insert, DomainParameterXref parameters, DomainQueryExecutionContext context) {
        throw refusal();
    }

    /** What Hibernate calls before version 7.1. */
    @Override
    @SuppressWarnings("removal")
    public int executeInsert(
            SqmInsertStatement<?> insert, DomainParameterXref parameters, DomainQueryExecutionContext context) {
        throw refusal();
    }

    private UnsupportedOperationException refusal() {
        return new UnsupportedOperationException("doris-lite cannot run an HQL insert into " + entity
                + ", which has several tables or takes its ids from a table; persist the entities instead");
    }
}
