package io.dorislite.catalog;

import static java.util.Objects.requireNonNull;

import io.dorislite.error.ErrorCode;
import io.dorislite.error.NameSuggestion;
import io.dorislite.segment.Segment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable version of the whole database: its schema, every table's rowsets and the recycle bin. A change returns a
 * new catalog that shares every untouched part with the old one. Names are looked up without regard to case.
 */
public final class Catalog {
    public static final String MAIN = "main";
    public static final Catalog EMPTY = new Catalog(
            new Namespace(
                    Map.of(),
                    Map.of(),
                    StorageCatalog.NONE,
                    ExternalCatalog.NONE,
                    Job.NONE,
                    Accounts.NONE,
                    false,
                    List.of()),
            new Table[0],
            RecycleBin.EMPTY);

    private record Name(String database, String name) {
        Name {
            database = Names.fold(database);
            name = Names.fold(name);
        }
    }

    /**
     * The names and definitions, which only DDL changes, with their lookup maps. A <em>slot</em> is a table's position
     * in {@link Catalog#tables}.
     */
    private static final class Namespace {
        final Map<String, String> databases;
        final Map<Name, LogicalView> views;
        final StorageCatalog storage;
        final NamedList<ExternalCatalog> externals;
        final NamedList<Job> jobs;
        final Accounts accounts;
        final boolean upgradeDue;
        final List<TableDefinition> definitions;
        final Map<Name, Integer> slotsByName = new HashMap<>();
        final Map<Long, Integer> slotsById = new HashMap<>();
        final Map<Long, List<Integer>> readers = new HashMap<>();

        Namespace(
                Map<String, String> databases,
                Map<Name, LogicalView> views,
                StorageCatalog storage,
                NamedList<ExternalCatalog> externals,
                NamedList<Job> jobs,
                Accounts accounts,
                boolean upgradeDue,
                List<TableDefinition> definitions) {
            this.upgradeDue = upgradeDue;
            this.storage = storage;
            this.externals = externals;
            this.jobs = jobs;
            this.accounts = accounts;
            this.databases = databases;
            this.views = views;
            this.definitions = definitions;
            for (int slot = 0; slot < definitions.size(); slot++) {
                TableDefinition table = definitions.get(slot);
                Name name = new Name(table.database(), table.name());
                if (slotsByName.put(name, slot) != null || views.containsKey(name)) {
                    throw ErrorCode.ALREADY_EXISTS.exception("A table or view named `" + table.name()
                            + "` already exists in database `" + table.database() + "`");
                }
                slotsById.put(table.id(), slot);
                ViewDefinition view = table.view();
                for (long read : view == null ? Set.<Long>of() : Set.copyOf(view.tables())) {
                    readers.computeIfAbsent(read, id -> new ArrayList<>()).add(slot);
                }
            }
        }
    }

    /**
     * The old and new versions of one table. {@code before} is null if the table was created, and {@code after} is null
     * if it was dropped.
     */
    public record Difference(
            long id, @Nullable Table before, @Nullable Table after) {}

    private final Namespace namespace;
    private final Table[] tables;
    private final RecycleBin recycleBin;

    private Catalog(Namespace namespace, Table[] tables, RecycleBin recycleBin) {
        this.recycleBin = recycleBin;
        this.namespace = namespace;
        this.tables = tables;
    }

    public static Catalog of(
            Collection<String> databases,
            Collection<LogicalView> views,
            StorageCatalog storage,
            NamedList<ExternalCatalog> externals,
            NamedList<Job> jobs,
            Accounts accounts,
            boolean upgradeDue,
            Collection<Table> tables) {

        Map<String, String> databasesByName = new TreeMap<>();
        databases.forEach(database -> databasesByName.put(Names.fold(database), database));
        Map<Name, LogicalView> viewsByName = new LinkedHashMap<>();
        views.forEach(view -> viewsByName.put(new Name(view.database(), view.name()), view));
        Table[] sorted =
                tables.stream().sorted(Comparator.comparingLong(Table::id)).toArray(Table[]::new);
        List<TableDefinition> definitions =
                Arrays.stream(sorted).map(Table::definition).toList();
        return new Catalog(
                new Namespace(
                        databasesByName, viewsByName, storage, externals, jobs, accounts, upgradeDue, definitions),
                sorted,
                RecycleBin.EMPTY);
    }

    private Catalog rebuilt(Collection<String> databases, Collection<LogicalView> views, Collection<Table> newTables) {
        return of(databases, views, storage(), externals(), jobs(), accounts(), upgradeDue(), newTables)
                .with(recycleBin);
    }

    public Catalog withTables(Collection<Table> newTables) {
        return rebuilt(databases(), views(), newTables);
    }

    /**
     * Returns whether the database was written in storage format 1, and the planner has yet to upgrade its views and
     * load labels. The first write starts that upgrade.
     */
    public boolean upgradeDue() {
        return namespace.upgradeDue;
    }

    public Catalog withUpgradeDue(boolean due) {
        return of(databases(), views(), storage(), externals(), jobs(), accounts(), due, tables())
                .with(recycleBin);
    }

    public RecycleBin recycleBin() {
        return recycleBin;
    }

    public Catalog with(RecycleBin bin) {
        return Identity.same(bin, recycleBin) ? this : new Catalog(namespace, tables, bin);
    }

    public StorageCatalog storage() {
        return namespace.storage;
    }

    public Catalog with(StorageCatalog storage) {
        return of(databases(), views(), storage, externals(), jobs(), accounts(), upgradeDue(), tables())
                .with(recycleBin);
    }

    public NamedList<ExternalCatalog> externals() {
        return namespace.externals;
    }

    public Catalog withExternals(NamedList<ExternalCatalog> externals) {
        return of(databases(), views(), storage(), externals, jobs(), accounts(), upgradeDue(), tables())
                .with(recycleBin);
    }

    public NamedList<Job> jobs() {
        return namespace.jobs;
    }

    public Catalog withJobs(NamedList<Job> jobs) {
        return of(databases(), views(), storage(), externals(), jobs, accounts(), upgradeDue(), tables())
                .with(recycleBin);
    }

    public Accounts accounts() {
        return namespace.accounts;
    }

    public Catalog with(Accounts accounts) {
        return Identity.same(accounts, accounts())
                ? this
                : of(databases(), views(), storage(), externals(), jobs(), accounts, upgradeDue(), tables())
                        .with(recycleBin);
    }

    /** Returns a token that stays the same object until DDL changes a name or a definition. */
    public Object schemaIdentity() {
        return namespace;
    }

    /** Returns the names of the databases, sorted. */
    public List<String> databases() {
        return List.copyOf(namespace.databases.values());
    }

    /** Returns the database's name as it was spelled in CREATE DATABASE. */
    public Optional<String> findDatabase(String name) {
        return Optional.ofNullable(namespace.databases.get(Names.fold(name)));
    }

    public String database(String name) {
        return findDatabase(name)
                .orElseThrow(() -> ErrorCode.UNKNOWN_DATABASE.exception("Unknown database `" + name + "`"
                        + NameSuggestion.didYouMean(name, minus(databases(), HiddenDatabases::isHidden))));
    }

    /** Returns the tables of all databases, sorted by id. */
    public List<Table> tables() {
        return List.of(tables);
    }

    /** Returns the tables of one database, sorted by name. */
    public List<Table> tables(String database) {
        return Arrays.stream(tables)
                .filter(table -> Names.same(table.definition().database(), database))
                .sorted(Comparator.comparing(table -> Names.fold(table.name())))
                .toList();
    }

    public Optional<Table> findTable(String database, String name) {
        return Optional.ofNullable(namespace.slotsByName.get(new Name(database, name)))
                .map(slot -> tables[slot]);
    }

    public Optional<Table> findTable(long id) {
        return Optional.ofNullable(namespace.slotsById.get(id)).map(slot -> tables[slot]);
    }

    public Table table(String database, String name) {
        return findTable(database, name).orElseThrow(() -> {
            if (HiddenDatabases.isHidden(database)) {
                return ErrorCode.UNKNOWN_TABLE.exception(
                        HiddenDatabases.holdsTemporaryPartitions(database)
                                ? "`" + name + "` has no temporary partitions"
                                : "There is no temporary table `" + name + "`");
            }
            List<String> known = Stream.concat(
                            tables(database).stream().map(Table::name),
                            views(database).stream().map(LogicalView::name))
                    .toList();
            return ErrorCode.UNKNOWN_TABLE.exception("Unknown table `" + name + "` in database `" + database(database)
                    + "`" + NameSuggestion.didYouMean(name, known));
        });
    }

    public Table table(long id) {
        return findTable(id)
                .orElseThrow(
                        () -> ErrorCode.UNKNOWN_TABLE.exception("A table that the statement uses has been dropped"));
    }

    /** Returns the join views and refreshed views that read a table. Each is stored as a table of its own. */
    public List<Table> viewsReading(long tableId) {
        return namespace.readers.getOrDefault(tableId, List.of()).stream()
                .map(slot -> tables[slot])
                .toList();
    }

    /** Returns the join views that read a table and are maintained incrementally, in each commit to that table. */
    public List<Table> incrementalViewsReading(long tableId) {
        return viewsReading(tableId).stream()
                .filter(table -> requireNonNull(table.definition().view()).incremental())
                .toList();
    }

    public List<LogicalView> views() {
        return List.copyOf(namespace.views.values());
    }

    /** Returns the logical views of one database, sorted by name. */
    public List<LogicalView> views(String database) {
        return namespace.views.values().stream()
                .filter(view -> Names.same(view.database(), database))
                .sorted(Comparator.comparing(view -> Names.fold(view.name())))
                .toList();
    }

    public Optional<LogicalView> findView(String database, String name) {
        return Optional.ofNullable(namespace.views.get(new Name(database, name)));
    }

    public Catalog withDatabase(String name) {
        if (findDatabase(name).isPresent()) {
            throw ErrorCode.ALREADY_EXISTS.exception("Database `" + name + "` already exists");
        }
        return rebuilt(plus(databases(), name), views(), tables());
    }

    /** Drops a database with its tables and views. */
    public Catalog withoutDatabase(String name) {
        String declared = database(name);
        return rebuilt(
                        minus(databases(), declared::equals),
                        minus(views(), view -> Names.same(view.database(), name)),
                        tables())
                .withoutTables(table -> Names.same(table.definition().database(), name));
    }

    /** Adds a table, whose name must be unused, or replaces the table that has the same id. */
    public Catalog with(Table table) {
        Integer slot = namespace.slotsById.get(table.id());
        if (slot != null && Identity.same(namespace.definitions.get(slot), table.definition())) {
            Table[] changed = tables.clone();
            changed[slot] = table;
            return new Catalog(namespace, changed, recycleBin);
        }
        database(table.definition().database());
        return rebuilt(databases(), views(), plus(minus(tables(), old -> old.id() == table.id()), table));
    }

    /** Drops a table. Throws if a join view reads it. */
    public Catalog withoutTable(long id) {
        return withoutTables(table -> table.id() == id);
    }

    private Catalog withoutTables(Predicate<Table> dropped) {
        for (Table table : tables) {
            for (Table view : dropped.test(table) ? incrementalViewsReading(table.id()) : List.<Table>of()) {
                if (!dropped.test(view)) {
                    throw ErrorCode.OBJECT_IN_USE.exception("Cannot drop `" + table.name() + "`: materialized view `"
                            + view.definition().qualifiedName() + "` reads it; drop the view first");
                }
            }
        }
        return rebuilt(databases(), views(), minus(tables(), dropped));
    }

    /** Adds a logical view, or replaces the view that has the same name. */
    public Catalog with(LogicalView view) {
        database(view.database());
        return rebuilt(databases(), plus(views(), view), tables());
    }

    /** Adds a logical view. Throws if its name is taken. */
    public Catalog withNew(LogicalView view) {
        if (findView(view.database(), view.name()).isPresent()) {
            throw ErrorCode.ALREADY_EXISTS.exception(
                    "View `" + view.name() + "` already exists in database `" + view.database() + "`");
        }
        return with(view);
    }

    public Catalog withoutView(String database, String name) {
        Name dropped = new Name(database, name);
        return rebuilt(
                databases(), minus(views(), view -> new Name(view.database(), view.name()).equals(dropped)), tables());
    }

    /**
     * Applies to this catalog the changes that lead from {@code before} to {@code after}. Everything that those changes
     * touch must be the same in this catalog as in {@code before}.
     */
    public Catalog withChanges(Catalog before, Catalog after) {
        if (Identity.same(this, before)) {
            return after;
        }
        List<Difference> differences = after.differencesFrom(before);
        RecycleBin bin = recycleBin.withChanges(before.recycleBin, after.recycleBin);
        if (Identity.same(before.namespace, after.namespace)) {
            Catalog changed = this;
            for (Difference difference : differences) {
                changed = changed.with(requireNonNull(difference.after));
            }
            return changed.with(bin);
        }
        Map<Long, Table> byId = new HashMap<>();
        tables().forEach(table -> byId.put(table.id(), table));
        differences.forEach(difference -> byId.compute(difference.id, (id, old) -> difference.after));
        return of(
                        (before.databases().equals(after.databases()) ? this : after).databases(),
                        (before.views().equals(after.views()) ? this : after).views(),
                        (before.storage().equals(after.storage()) ? this : after).storage(),
                        (before.externals().equals(after.externals()) ? this : after).externals(),
                        (before.jobs().equals(after.jobs()) ? this : after).jobs(),
                        (Identity.same(before.accounts(), after.accounts()) ? this : after).accounts(),
                        (before.upgradeDue() == after.upgradeDue() ? this : after).upgradeDue(),
                        byId.values())
                .with(bin);
    }

    /** Returns every segment, including those in the recycle bin. */
    public Stream<Segment> segments() {
        return Stream.concat(
                Arrays.stream(tables)
                        .flatMap(table -> table.partitions().stream())
                        .flatMap(Partition::segments),
                recycleBin.segments());
    }

    /** Returns the tables that were created, dropped or changed since an earlier catalog, sorted by id. */
    public List<Difference> differencesFrom(Catalog earlier) {
        List<Difference> differences = new ArrayList<>();
        int old = 0;
        for (Table table : tables) {
            for (; old < earlier.tables.length && earlier.tables[old].id() < table.id(); old++) {
                differences.add(new Difference(earlier.tables[old].id(), earlier.tables[old], null));
            }
            Table before = old < earlier.tables.length && earlier.tables[old].id() == table.id()
                    ? earlier.tables[old++]
                    : null;
            if (!Identity.same(before, table)) {
                differences.add(new Difference(table.id(), before, table));
            }
        }
        for (; old < earlier.tables.length; old++) {
            differences.add(new Difference(earlier.tables[old].id(), earlier.tables[old], null));
        }
        return differences;
    }

    private static <T> List<T> plus(List<T> items, T added) {
        return Stream.concat(items.stream(), Stream.of(added)).toList();
    }

    private static <T> List<T> minus(List<T> items, Predicate<T> removed) {
        return items.stream().filter(removed.negate()).toList();
    }
}
