package io.dorislite.sql.parse;

import io.dorislite.sql.ast.Expression;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.Statement;
import io.dorislite.type.value.Value;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads the statements that change a connection's state: USE, SET, KILL, and those that begin and end transactions. */
final class ControlParser {
    private final TokenStream tokens;
    private final ExpressionParser expressions;

    ControlParser(TokenStream tokens, ExpressionParser expressions) {
        this.tokens = tokens;
        this.expressions = expressions;
    }

    Statement statement() {
        if (tokens.accept("SET")) {
            return set();
        } else if (tokens.accept("UNSET")) {
            return unset();
        } else if (tokens.accept("SAVEPOINT")) {
            return savepoint(Statement.SavepointAction.SET);
        } else if (tokens.accept("RELEASE", "SAVEPOINT")) {
            return savepoint(Statement.SavepointAction.RELEASE);
        } else if (tokens.accept("USE")) {
            return new Statement.Use(tokens.databaseName());
        } else if (tokens.accept("SWITCH")) {
            tokens.internalCatalog();
            return Statement.Signal.NOTHING;
        } else if (tokens.accept("KILL")) {
            boolean onlyQuery = tokens.at("QUERY");
            tokens.acceptAny("QUERY", "CONNECTION");
            return new Statement.Kill(expressions.expression(), onlyQuery);
        } else if (tokens.accept("SYNC")) {
            return Statement.Signal.SYNC;
        } else if (tokens.accept("SHUTDOWN")) {
            return Statement.Signal.SHUTDOWN;
        } else if (tokens.accept("START", "TRANSACTION")) {
            Boolean readOnly = tokens.atAny("READ", "WITH") ? characteristics() : null;
            return readOnly == null
                    ? Statement.Signal.BEGIN
                    : readOnly ? Statement.Signal.BEGIN_READ_ONLY : Statement.Signal.BEGIN_READ_WRITE;
        } else if (!tokens.atAny("BEGIN", "COMMIT", "ROLLBACK")) {
            throw tokens.expected("a statement such as SELECT, INSERT or CREATE");
        }
        Statement.Signal signal = Statement.Signal.valueOf(tokens.next().key());
        tokens.acceptAny("WORK", "TRANSACTION");
        if (signal == Statement.Signal.ROLLBACK && tokens.accept("TO")) {
            tokens.accept("SAVEPOINT");
            return savepoint(Statement.SavepointAction.ROLLBACK);
        }
        tokens.refuse("A load label", "WITH", "LABEL");
        return signal;
    }

    /**
     * Reads a transaction's characteristics, and returns whether it is read-only, or null if they do not say. Snapshot
     * isolation meets the guarantees of every level but SERIALIZABLE, so the level is not kept.
     */
    private @Nullable Boolean characteristics() {
        Boolean readOnly = null;
        do {
            if (tokens.accept("READ")) {
                readOnly = tokens.expectAny("ONLY", "WRITE").equals("ONLY");
            } else if (!tokens.accept("WITH", "CONSISTENT", "SNAPSHOT")) {
                tokens.expect("ISOLATION", "LEVEL");
                tokens.refuse("The level SERIALIZABLE (isolation is always by snapshot)", "SERIALIZABLE");
                if (!tokens.accept("REPEATABLE", "READ")) {
                    tokens.expect("READ");
                    tokens.expectAny("COMMITTED", "UNCOMMITTED");
                }
            }
        } while (tokens.accept(","));
        return readOnly;
    }

    private Statement set() {
        Position position = tokens.position();
        if (tokens.accept("TRANSACTION")) {
            Boolean readOnly = characteristics();
            return readOnly == null
                    ? Statement.Signal.NOTHING
                    : readOnly ? Statement.Signal.NEXT_READ_ONLY : Statement.Signal.NEXT_READ_WRITE;
        }
        if (tokens.accept("SESSION", "TRANSACTION")) {
            Boolean readOnly = characteristics();
            Expression.Variable variable = new Expression.Variable("transaction_read_only", true, position);
            return readOnly == null
                    ? Statement.Signal.NOTHING
                    : new Statement.SetVariables(List.of(
                            new Statement.Setting(variable, new Expression.Literal(Value.bool(readOnly)), false)));
        }
        return new Statement.SetVariables(tokens.commaSeparated(this::setting));
    }

    private Statement.Setting setting() {
        Position position = tokens.position();
        boolean global = tokens.accept("GLOBAL");
        tokens.acceptAny("SESSION", "LOCAL");
        if (tokens.accept("NAMES") || tokens.accept("CHARACTER", "SET") || tokens.accept("CHARSET")) {
            Expression characterSet =
                    tokens.at("DEFAULT") ? value(true) : Literals.string(tokens.nameOrString("a character set"));
            if (tokens.accept("COLLATE")) {
                // Drivers name a collation unasked. Even in MySQL it orders only literals, and never a column.
                tokens.nameOrString("a collation");
            }
            return new Statement.Setting(
                    new Expression.Variable("character_set_client", true, position), characterSet, global);
        }
        Expression.Variable variable;
        if (tokens.accept("TIME", "ZONE")) {
            variable = new Expression.Variable("time_zone", true, position);
        } else {
            variable = tokens.atAny("@", "@@")
                    ? expressions.variable()
                    : new Expression.Variable(
                            tokens.anyName("a variable's name").toLowerCase(Locale.ROOT), true, position);
            if (!tokens.accept(":=")) {
                tokens.expect("=");
            }
        }
        String name = variable.name();
        if (variable.system() && name.startsWith(Expression.Variable.GLOBAL)) {
            return new Statement.Setting(
                    new Expression.Variable(name.substring(Expression.Variable.GLOBAL.length()), true, position),
                    value(true),
                    true);
        }
        return new Statement.Setting(variable, value(variable.system()), global);
    }

    private Expression value(boolean takesBareWords) {
        Expression value = tokens.at("ON") ? Literals.string(tokens.next().text()) : expressions.expressionOrDefault();
        return takesBareWords && value instanceof Expression.ColumnName word ? Literals.string(word.toString()) : value;
    }

    private Statement savepoint(Statement.SavepointAction action) {
        return new Statement.Savepoint(action, tokens.name("a savepoint's name"));
    }

    private Statement unset() {
        boolean global = tokens.accept("GLOBAL");
        tokens.acceptAny("SESSION", "LOCAL");
        tokens.expect("VARIABLE");
        if (tokens.accept("ALL")) {
            return global ? Statement.Signal.NOTHING : new Statement.ResetVariables();
        }
        Position position = tokens.position();
        Expression.Variable variable =
                new Expression.Variable(tokens.anyName("a variable's name").toLowerCase(Locale.ROOT), true, position);
        return new Statement.SetVariables(
                List.of(new Statement.Setting(variable, new Expression.Default(position), global)));
    }
}
