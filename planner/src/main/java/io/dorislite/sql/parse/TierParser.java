package io.dorislite.sql.parse;

import io.dorislite.sql.ast.Statement;
import io.dorislite.sql.ast.TableName;
import java.util.List;
import java.util.Map;

/** Reads the statements about tiered storage: resources, storage policies and the policies of partitions. */
final class TierParser {
    private final TokenStream tokens;

    TierParser(TokenStream tokens) {
        this.tokens = tokens;
    }

    /** Whether the object after CREATE, ALTER or DROP is one of these. */
    boolean atObject() {
        return tokens.at("RESOURCE") || tokens.at("EXTERNAL", "RESOURCE") || tokens.at("STORAGE", "POLICY");
    }

    Statement create() {
        boolean isPolicy = acceptObject();
        boolean ifNotExists = tokens.accept("IF", "NOT", "EXISTS");
        return isPolicy
                ? new Statement.CreatePolicy(name(), ifNotExists, properties())
                : new Statement.CreateResource(name(), ifNotExists, properties());
    }

    Statement alter() {
        return acceptObject()
                ? new Statement.AlterPolicy(name(), properties())
                : new Statement.AlterResource(name(), properties());
    }

    Statement drop() {
        boolean isPolicy = acceptObject();
        boolean ifExists = tokens.accept("IF", "EXISTS");
        return isPolicy ? new Statement.DropPolicy(name(), ifExists) : new Statement.DropResource(name(), ifExists);
    }

    /** Reads what follows MODIFY PARTITION. */
    Statement modifyPartitions(TableName table) {
        List<String> partitions = tokens.accept("(", "*", ")")
                ? List.of()
                : tokens.at("(") ? tokens.names("a partition name") : List.of(tokens.name("a partition name"));
        tokens.expect("SET");
        return new Statement.ModifyPartitions(table, partitions, tokens.properties());
    }

    /** Reads RESOURCE or STORAGE POLICY, and returns true for a storage policy. */
    private boolean acceptObject() {
        tokens.accept("EXTERNAL");
        return !tokens.accept("RESOURCE") && tokens.accept("STORAGE", "POLICY");
    }

    private String name() {
        return tokens.nameOrString("a name");
    }

    private Map<String, String> properties() {
        tokens.expect("PROPERTIES");
        return tokens.properties();
    }
}
