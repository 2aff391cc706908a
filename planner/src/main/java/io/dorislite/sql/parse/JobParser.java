package io.dorislite.sql.parse;

import io.dorislite.error.ErrorCode;
import io.dorislite.sql.ast.Statement;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the statements about scheduled jobs. */
final class JobParser {
    private final TokenStream tokens;
    private final Supplier<Statement> writes;

    /** {@code writes} reads the statement that follows DO. */
    JobParser(TokenStream tokens, Supplier<Statement> writes) {
        this.tokens = tokens;
        this.writes = writes;
    }

    /** Returns null, having read nothing, if the statement is of another kind. */
    Statement.@Nullable JobChange optionalStatement() {
        if (tokens.accept("CREATE", "JOB")) {
            return create();
        } else if (tokens.accept("DROP", "JOB")) {
            boolean ifExists = tokens.accept("IF", "EXISTS");
            return new Statement.DropJob(whereName(), ifExists);
        } else if (tokens.accept("PAUSE", "JOB")) {
            return new Statement.PauseJob(whereName(), true);
        } else if (tokens.accept("RESUME", "JOB")) {
            return new Statement.PauseJob(whereName(), false);
        } else if (tokens.accept("CANCEL", "TASK")) {
            String job = whereName();
            tokens.expect("AND", "TASKID", "=");
            return new Statement.CancelTask(job, tokens.integer("a task's id"));
        }
        return null;
    }

    private String whereName() {
        tokens.expect("WHERE", "JOBNAME", "=");
        return tokens.string("a job's name");
    }

    private Statement.CreateJob create() {
        String name = tokens.name("a job's name");
        tokens.refuse("A streaming job", "ON", "STREAMING");
        tokens.refuse("A job with PROPERTIES", "PROPERTIES");
        tokens.expect("ON", "SCHEDULE");
        Duration every = tokens.expectAny("EVERY", "AT").equals("EVERY") ? DefinitionParser.interval(tokens) : null;
        boolean hasStart = every == null || tokens.accept("STARTS");
        boolean startsNow = hasStart && tokens.accept("CURRENT_TIMESTAMP");
        String starts = hasStart && !startsNow ? tokens.string("a time or CURRENT_TIMESTAMP") : null;
        String ends = every != null && tokens.accept("ENDS") ? tokens.string("a time") : null;
        String comment = tokens.accept("COMMENT") ? tokens.string("a comment") : "";
        tokens.expect("DO");
        Token first = tokens.peek();
        return new Statement.CreateJob(name, every, startsNow, starts, ends, comment, write(), tokens.textFrom(first));
    }

    private Statement.Write write() {
        Statement statement =
                tokens.atAny("INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE", "WITH") ? writes.get() : null;
        if (!(statement instanceof Statement.Write write)) {
            throw ErrorCode.INVALID_STATEMENT.exception("A job can run only an INSERT, UPDATE, DELETE or MERGE");
        }
        if (write instanceof Statement.Labelled) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "A job's statement cannot have a label, since a label can be used only once");
        }
        tokens.requireStorable("A job's statement", 0);
        if (tokens.hasSecrets()) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "A job's statement cannot hold a password or key, since it is stored");
        }
        return write;
    }
}
