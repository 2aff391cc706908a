package io.dorislite.catalog;

import io.dorislite.segment.StoredColumn;
import io.dorislite.type.DataType;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A column of an {@link Index}.
 *
 * @param id identifies the column in segments; it is not negative, and never reused within its index
 * @param merger for a value column of an aggregate index, the function that combines two values, such as {@code SUM}
 * @param defaultText the default, as SQL
 * @param fill the value that the column has in a segment that does not store it, such as one written before ADD COLUMN.
 *     Merging the fill with itself must not change it, so the fill of a SUM column is NULL or zero
 * @param clauses clauses that only the planner reads, such as a generated column's expression, under its own keys
 */
public record Column(
        int id,
        String name,
        DataType type,
        boolean nullable,
        @Nullable String merger,
        @Nullable String defaultText,
        String comment,
        boolean hidden,
        boolean autoIncrement,
        Role role,
        @Nullable Object fill,
        Indexing indexing,
        Map<String, String> clauses) {
    public Column {
        clauses = Names.copy(clauses);
    }

    /** The special meaning that a column of a unique table can have for writes. */
    public enum Role {
        PLAIN,
        /** Of two rows with the same key, the one with the greater value in this column wins. */
        SEQUENCE,
        /** A row whose value in this column is not 0 deletes its key. */
        DELETE_SIGN
    }

    /**
     * @param bloomFpp the false-positive probability of the column's Bloom filters, or 0 if it has none
     */
    public record Indexing(double bloomFpp, List<DeclaredIndex> declared) {
        public static final Indexing NONE = new Indexing(0, List.of());

        public Indexing {
            declared = List.copyOf(declared);
        }

        public boolean hasBitmap() {
            return !declared.isEmpty() && declared.stream().anyMatch(DeclaredIndex::bitmap);
        }
    }

    /**
     * An INDEX clause of CREATE TABLE.
     *
     * @param kind the word after USING
     * @param bitmap whether the column's segments get a bitmap index; otherwise the clause is recorded but has no
     *     effect
     */
    public record DeclaredIndex(
            String name, String kind, Map<String, String> properties, String comment, boolean bitmap) {
        public DeclaredIndex {
            properties = Names.copy(properties);
        }
    }

    /** Returns a visible column with no merger, default, comment or index. */
    public static Column of(int id, String name, DataType type, boolean nullable) {
        return new Column(
                id, name, type, nullable, null, null, "", false, false, Role.PLAIN, null, Indexing.NONE, Map.of());
    }

    public StoredColumn stored() {
        return new StoredColumn(id, type, fill, type.isNested() ? 0 : indexing.bloomFpp, indexing.hasBitmap());
    }

    public Column withMerger(@Nullable String newMerger) {
        return with(copy -> copy.merger = newMerger);
    }

    public Column asHidden() {
        return with(copy -> copy.hidden = true);
    }

    public Column withName(String newName) {
        return with(copy -> copy.name = newName);
    }

    public Column withDefault(@Nullable String newText) {
        return with(copy -> copy.defaultText = newText);
    }

    public Column withComment(String newComment) {
        return with(copy -> copy.comment = newComment);
    }

    public Column withRole(Role newRole) {
        return with(copy -> copy.role = newRole);
    }

    public Column withFill(@Nullable Object newFill) {
        return with(copy -> copy.fill = newFill);
    }

    public Column withClauses(Map<String, String> newClauses) {
        return with(copy -> copy.clauses = newClauses);
    }

    public Column withIndexing(Indexing newIndexing) {
        return with(copy -> copy.indexing = newIndexing);
    }

    private Column with(Consumer<Copy> change) {
        Copy copy = new Copy();
        change.accept(copy);
        return copy.toColumn();
    }

    /** A mutable copy of a column's fields, from which the {@code with...} methods build a changed column. */
    private final class Copy {
        @Nullable
        String merger = Column.this.merger;

        boolean hidden = Column.this.hidden;
        String name = Column.this.name;

        @Nullable
        String defaultText = Column.this.defaultText;

        String comment = Column.this.comment;
        Role role = Column.this.role;

        @Nullable
        Object fill = Column.this.fill;

        Map<String, String> clauses = Column.this.clauses;
        Indexing indexing = Column.this.indexing;

        Column toColumn() {
            return new Column(
                    id,
                    name,
                    type,
                    nullable,
                    merger,
                    defaultText,
                    comment,
                    hidden,
                    autoIncrement,
                    role,
                    fill,
                    indexing,
                    clauses);
        }
    }
}
