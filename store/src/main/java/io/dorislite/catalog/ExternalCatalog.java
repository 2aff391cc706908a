package io.dorislite.catalog;

import java.util.List;
import java.util.Map;

/**
 * Another database, declared by CREATE CATALOG.
 *
 * @param id changes with the properties, so that the secrets stored under it always belong to them
 * @param properties with every secret masked; the secrets are stored outside the catalog
 */
public record ExternalCatalog(long id, String name, String comment, Map<String, String> properties)
        implements NamedList.Item {
    public static final NamedList<ExternalCatalog> NONE = new NamedList<>("catalog", List.of());

    public ExternalCatalog {
        properties = Names.copy(properties);
    }
}
