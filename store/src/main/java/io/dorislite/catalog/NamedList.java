package io.dorislite.catalog;

import io.dorislite.error.ErrorCode;
import io.dorislite.error.NameSuggestion;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Objects of one kind in the order of their creation, whose names are unique without regard to case.
 *
 * @param kind what an error message calls one of them
 */
public record NamedList<T extends NamedList.Item>(String kind, List<T> all) {
    public interface Item {
        String name();
    }

    public NamedList {
        all = List.copyOf(all);
    }

    public Optional<T> find(String name) {
        return all.stream().filter(item -> Names.same(item.name(), name)).findFirst();
    }

    public T get(String name) {
        return find(name)
                .orElseThrow(() -> ErrorCode.UNKNOWN_OBJECT.exception("Unknown " + kind + " `" + name + "`"
                        + NameSuggestion.didYouMean(
                                name, all.stream().map(Item::name).toList())));
    }

    /** Adds an object, or replaces the one that has the same name. */
    public NamedList<T> with(T item) {
        return holding(
                find(item.name()).isPresent()
                        ? all.stream()
                                .map(old -> Names.same(old.name(), item.name()) ? item : old)
                                .toList()
                        : Stream.concat(all.stream(), Stream.of(item)).toList());
    }

    /** Adds an object. Throws if its name is taken. */
    public NamedList<T> withNew(T item) {
        if (find(item.name()).isPresent()) {
            throw ErrorCode.ALREADY_EXISTS.exception("A " + kind + " named `" + item.name() + "` already exists");
        }
        return with(item);
    }

    public NamedList<T> without(T item) {
        return holding(all.stream().filter(old -> !old.equals(item)).toList());
    }

    public NamedList<T> holding(List<T> items) {
        return new NamedList<>(kind, items);
    }
}
