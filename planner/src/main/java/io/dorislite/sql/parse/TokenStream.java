package io.dorislite.sql.parse;

import io.dorislite.catalog.HiddenDatabases;
import io.dorislite.error.DatabaseException;
import io.dorislite.error.ErrorCode;
import io.dorislite.error.Redaction;
import io.dorislite.s3.S3Settings;
import io.dorislite.sql.Keywords;
import io.dorislite.sql.ast.Position;
import io.dorislite.sql.ast.TableName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The cursor over one statement's tokens, with lookahead, which all the parsers share. It also enforces the limits on a
 * statement's size and depth, and tracks secret property values so that messages and shown text can hide them.
 */
final class TokenStream {
    private static final int MAX_CHARACTERS = 64 << 20;

    /** The limit scales with the heap, since the syntax tree and the plan are large and are not charged to the memory budget. */
    private static final long MAX_TOKENS = Runtime.getRuntime().maxMemory() / 256;

    /** Limits nesting, since later stages recurse over the tree on the caller's thread, whose stack may be small. */
    private static final int MAX_DEPTH = 500;

    private static final int MAX_QUOTED_IN_ERROR = 40;

    /** How far before a syntax error to search for a secret property's name. An S3 session token has thousands of characters. */
    private static final int SECRET_REACH = 8192;

    private final String text;
    private final Lexer lexer;
    private final List<Token> ahead = new ArrayList<>();
    /** The tokens that are the values of secret properties, in the order of the text. */
    private final List<Token> secrets = new ArrayList<>();

    /** The secrets, plus values that only look like credentials. {@link #shownText} hides all of them. */
    private final List<Token> possibleSecrets = new ArrayList<>();

    private Token current;
    private int previousEnd;
    private int depth;
    private int parameterCount;
    private long count;
    private int connectionProperties;
    private Consumer<Token> nameListener = name -> {};

    private boolean stored;
    private boolean reportsDoubleQuotes = true;

    TokenStream(String text) {
        if (text.length() > MAX_CHARACTERS) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("A statement may have " + MAX_CHARACTERS
                    + " characters, but this one has " + text.length() + "; load large data with COPY or a JDBC batch");
        }
        this.text = text;
        this.lexer = new Lexer(text);
        this.current = lexer.next();
    }

    Token peek() {
        return current;
    }

    Token peek(int distance) {
        while (ahead.size() < distance) {
            ahead.add(lexer.next());
        }
        return distance == 0 ? current : ahead.get(distance - 1);
    }

    Token next() {
        if (++count > MAX_TOKENS) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("With this JVM's heap a statement may have " + MAX_TOKENS
                    + " words, values and symbols; load large data with COPY or a JDBC batch");
        }
        Token taken = current;
        previousEnd = taken.end();
        current = ahead.isEmpty() ? lexer.next() : ahead.remove(0);
        return taken;
    }

    Position position() {
        return current.position();
    }

    /** The source text from the given token to the last consumed token, with secret values masked. */
    String textFrom(Token first) {
        return masking(secrets, first.start(), previousEnd);
    }

    /**
     * Marks the text as a stored definition. Its secrets are not masked, and its double-quoted strings stay valid even if a table
     * later gains a column that is spelled the same.
     */
    void markStored() {
        stored = true;
        allowDoubleQuotedNames();
    }

    /** Stops marking strings as double-quoted, so that the binder does not refuse one that is spelled like a column's name. */
    void allowDoubleQuotedNames() {
        reportsDoubleQuotes = false;
    }

    /** Whether a string token is in double quotes. Always false after {@link #allowDoubleQuotedNames}. */
    boolean isDoubleQuoted(Token string) {
        return reportsDoubleQuotes && text.charAt(string.start()) == '"';
    }

    /** Marks the next token as a password, which neither {@link #shownText} nor an error may show. */
    void markSecret() {
        possibleSecrets.add(current);
    }

    boolean hasSecrets() {
        return !possibleSecrets.isEmpty();
    }

    String shownText() {
        return masking(possibleSecrets, 0, text.length());
    }

    private String masking(List<Token> masked, int start, int end) {
        if (masked.isEmpty()) {
            return text.substring(start, end);
        }
        StringBuilder shown = new StringBuilder();
        int done = start;
        for (Token secret : masked) {
            if (secret.start() >= start && secret.end() <= end) {
                shown.append(text, done, secret.start()).append("'***'");
                done = secret.end();
            }
        }
        return shown.append(text, done, end).toString();
    }

    /** The number of properties read so far that give an S3 endpoint or credentials. */
    int connectionProperties() {
        return connectionProperties;
    }

    /**
     * Throws if the text that was just read cannot be stored. Such text is shown and exported, and runs later without parameters.
     *
     * @param propertiesBefore what {@link #connectionProperties} gave before that text
     */
    void requireStorable(String what, int propertiesBefore) {
        if (connectionProperties > propertiesBefore) {
            throw ErrorCode.INVALID_STATEMENT.exception(what
                    + " cannot hold keys or an endpoint; put them in a resource, and give \"resource\" = \"its name\"");
        }
        if (parameterCount > 0) {
            throw ErrorCode.INVALID_STATEMENT.exception(what + " cannot have parameters");
        }
    }

    boolean at(Token.Kind kind) {
        return current.kind() == kind;
    }

    boolean at(String key) {
        return current.is(key);
    }

    boolean at(String... keys) {
        for (int i = 0; i < keys.length; i++) {
            if (!peek(i).is(keys[i])) {
                return false;
            }
        }
        return true;
    }

    boolean accept(String key) {
        boolean found = current.is(key);
        if (found) {
            next();
        }
        return found;
    }

    /** Consumes the words if all of them come next in this order, and otherwise consumes nothing. */
    boolean accept(String... keys) {
        boolean found = at(keys);
        for (int i = 0; found && i < keys.length; i++) {
            next();
        }
        return found;
    }

    boolean atAny(String... keys) {
        return Arrays.asList(keys).contains(current.key());
    }

    boolean acceptAny(String... keys) {
        return Arrays.stream(keys).anyMatch(this::accept);
    }

    void expect(String... keys) {
        for (String key : keys) {
            if (!accept(key)) {
                throw expected(Character.isLetter(key.charAt(0)) ? key : "'" + key + "'");
            }
        }
    }

    /** Consumes one of the words and returns it, or throws a syntax error. */
    String expectAny(String... keys) {
        for (String key : keys) {
            if (accept(key)) {
                return key;
            }
        }
        List<String> allButLast = List.of(keys).subList(0, keys.length - 1);
        throw expected(String.join(", ", allButLast) + " or " + keys[keys.length - 1]);
    }

    boolean atName() {
        return at(Token.Kind.QUOTED_NAME) || (at(Token.Kind.WORD) && !Keywords.RESERVED.contains(current.key()));
    }

    /** Reads a name. If there is none, the error says "expected" followed by {@code what}. */
    String name(String what) {
        if (!atName()) {
            throw expected(what);
        }
        return checkedName();
    }

    /** Reads a name that may be a reserved word, for positions where no keyword can stand, such as after a dot. */
    String anyName(String what) {
        if (!at(Token.Kind.WORD) && !at(Token.Kind.QUOTED_NAME)) {
            throw expected(what);
        }
        return checkedName();
    }

    String nameOrString(String what) {
        return at(Token.Kind.STRING) ? checkedName() : name(what);
    }

    private String checkedName() {
        if (current.text().isEmpty()) {
            throw syntaxError(position(), "a name cannot be empty");
        }
        if (current.text().length() > Parser.MAX_NAME_LENGTH) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "The name" + position().at() + " has over " + Parser.MAX_NAME_LENGTH + " characters");
        }
        if (HiddenDatabases.isHidden(current.text()) && !stored) {
            throw ErrorCode.INVALID_STATEMENT.exception(
                    "The name `" + current.text() + "`" + position().at() + " is reserved");
        }
        nameListener.accept(current);
        return next().text();
    }

    /** From now on, reports each token that is consumed as a name. The same word may be a keyword elsewhere in the text. */
    void onName(Consumer<Token> listener) {
        nameListener = listener;
    }

    @Nullable
    String optionalAlias() {
        if (accept("AS")) {
            return at(Token.Kind.STRING) ? checkedName() : name("an alias");
        }
        return at(Token.Kind.STRING) || canBeBareAlias(current) ? checkedName() : null;
    }

    static boolean canBeBareAlias(Token token) {
        return token.kind() == Token.Kind.QUOTED_NAME
                || (token.kind() == Token.Kind.WORD && Keywords.canBeBareAlias(token.key()));
    }

    /** Reads a list of names in parentheses, such as {@code (a, b)}. */
    List<String> names(String what) {
        return parenthesized(() -> name(what));
    }

    /** Reads a database's name, which may follow that of its catalog. */
    String databaseName() {
        if (peek(1).is(".")) {
            internalCatalog();
            next();
        }
        return name("a database name");
    }

    void internalCatalog() {
        String catalog = name("a catalog name");
        if (!catalog.equalsIgnoreCase("internal")) {
            throw ErrorCode.UNKNOWN_OBJECT.exception(
                    "Unknown catalog `" + catalog + "`; this statement takes only `internal`");
        }
    }

    TableName tableName() {
        Position position = position();
        String first = name("a table name");
        if (!accept(".")) {
            return new TableName(null, first, position);
        }
        String second = anyName("a table name");
        // Doris calls the catalog of its own tables `internal`.
        if (first.equalsIgnoreCase("internal") && accept(".")) {
            return new TableName(second, anyName("a table name"), position);
        }
        if (at(".") && !peek(1).is("*")) {
            throw ErrorCode.NOT_SUPPORTED.exception(
                    "A table of the catalog `" + first + "`" + position.at() + " can only be read by a query");
        }
        return new TableName(first, second, position);
    }

    /** Reads a name of so many parts whose first is a catalog other than {@code internal}. Returns null if no such name is next. */
    @Nullable
    List<String> externalName(int parts) {
        if (!atName()
                || peek().text().equalsIgnoreCase("internal")
                || !IntStream.range(1, parts)
                        .allMatch(part -> peek(2 * part - 1).is("."))) {
            return null;
        }
        List<String> names = new ArrayList<>();
        do {
            // These are not reported as names, since renaming a local table or column must leave them alone.
            if (!at(Token.Kind.WORD) && !at(Token.Kind.QUOTED_NAME)) {
                throw expected("a name");
            }
            names.add(next().text());
        } while (names.size() < parts && accept("."));
        return names;
    }

    String string(String what) {
        if (!at(Token.Kind.STRING)) {
            throw expected(what + " in quotes");
        }
        return next().text();
    }

    long integer(String what) {
        if (!at(Token.Kind.NUMBER) || !current.text().matches("[0-9]{1,18}")) {
            throw expected(what);
        }
        return Long.parseLong(next().text());
    }

    int smallInteger(String what) {
        return (int) Math.min(integer(what), Integer.MAX_VALUE);
    }

    <T> List<T> commaSeparated(Supplier<T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (accept(","));
        return Collections.unmodifiableList(items);
    }

    <T> List<T> parenthesized(Supplier<T> item) {
        expect("(");
        List<T> items = commaSeparated(item);
        closeList();
        return items;
    }

    <T> List<T> parenthesizedOrEmpty(Supplier<T> item) {
        return accept("(", ")") ? List.of() : parenthesized(item);
    }

    /** Consumes the {@code >} that ends a nested type, which may be the first half of the token {@code >>}. */
    void closeAngle() {
        if (at(">>")) {
            previousEnd = current.start() + 1;
            current = new Token(
                    Token.Kind.SYMBOL, ">", ">", previousEnd, current.end(), current.line(), current.column() + 1);
        } else {
            expect(">");
        }
    }

    void closeList() {
        if (!accept(")")) {
            throw expected("',' or ')'");
        }
    }

    /** Reads {@code ("key" = "value", ...)}. The map keeps the written order, and its keys are in lower case. */
    Map<String, String> properties() {
        Map<String, String> properties = new LinkedHashMap<>();
        expect("(");
        while (!at(")")) {
            Position position = position();
            String key = propertyText("a property name").toLowerCase(Locale.ROOT);
            expect("=");
            boolean isSecret = !stored && Redaction.isSecret(key);
            if (isSecret) {
                secrets.add(current);
            }
            if (!Redaction.shown(key, current.text()).equals(current.text())) {
                possibleSecrets.add(current);
            }
            if (isSecret || S3Settings.namesEndpoint(key, current.text())) {
                connectionProperties++;
            }
            if (properties.put(key, propertyText("a property value")) != null) {
                throw ErrorCode.INVALID_STATEMENT.exception("Property \"" + key + "\" is given twice" + position.at());
            }
            if (!accept(",")) {
                break;
            }
        }
        closeList();
        return Collections.unmodifiableMap(properties);
    }

    Map<String, String> optionalProperties() {
        return accept("PROPERTIES") ? properties() : Map.of();
    }

    String propertyText(String what) {
        return at(Token.Kind.STRING) || at(Token.Kind.NUMBER) ? next().text() : anyName(what);
    }

    int nextParameter() {
        return parameterCount++;
    }

    int parameterCount() {
        return parameterCount;
    }

    int depth() {
        return depth;
    }

    /** Counts one more level of nesting in the tree being built, and throws if that exceeds the limit. */
    void descend() {
        if (++depth > MAX_DEPTH) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("The statement nests over " + MAX_DEPTH + " levels deep"
                    + position().at());
        }
    }

    void ascendTo(int earlierDepth) {
        depth = earlierDepth;
    }

    DatabaseException expected(String what) {
        String found = "the end of the statement";
        if (!at(Token.Kind.END) && followsSecret()) {
            found = "something else, which is not shown as it may be a key";
        } else if (!at(Token.Kind.END)) {
            int end = Math.min(current.end(), current.start() + MAX_QUOTED_IN_ERROR);
            found = text.substring(current.start(), end) + (end < current.end() ? "..." : "");
            if (at(Token.Kind.WORD) || at(Token.Kind.SYMBOL)) {
                found = "'" + found + "'";
            }
        }
        return syntaxError(position(), "expected " + what + ", but found " + found);
    }

    /**
     * Whether an error message must not quote the current token, because it may be part of a secret. The raw text before it
     * is searched too, since a missing quote splits a secret into other tokens.
     */
    private boolean followsSecret() {
        return !possibleSecrets.isEmpty()
                || !Redaction.shown("", current.text()).equals(current.text())
                || Redaction.setsSecret(text.subSequence(
                        Math.max(0, current.start() - SECRET_REACH),
                        Math.min(current.end(), current.start() + MAX_QUOTED_IN_ERROR)));
    }

    DatabaseException unsupported(String feature) {
        return ErrorCode.NOT_SUPPORTED.exception(
                feature + " is not supported" + position().at());
    }

    /** Throws a "not supported" error that names the feature, if the words that start it come next. */
    void refuse(String feature, String... keys) {
        if (at(keys)) {
            throw unsupported(feature);
        }
    }

    static DatabaseException syntaxError(Position position, String problem) {
        return ErrorCode.SYNTAX.exception("Syntax error" + position.at() + ": " + problem);
    }
}
