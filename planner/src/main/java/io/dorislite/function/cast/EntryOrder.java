package io.dorislite.function.cast;

import static io.dorislite.function.BoundScalar.Trait.COSTLY_BUT_SAFE;

import io.dorislite.function.BoundScalar;
import io.dorislite.type.DataType;
import io.dorislite.type.TypeKind;
import io.dorislite.type.json.Json;
import io.dorislite.type.json.JsonBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Sorts the entries of maps by their keys. A MAP keeps them as they were given, so equal maps have equal bytes only after this. */
public final class EntryOrder {
    public static final String FUNCTION = "sort_map_entries";

    private EntryOrder() {}

    public static boolean varies(DataType type) {
        return type.holds(inner -> inner.is(TypeKind.MAP));
    }

    /** Binds the function that sorts all maps within a value, and keeps its type. */
    public static BoundScalar sorted(DataType type) {
        return new BoundScalar(
                FUNCTION,
                List.of(type),
                type,
                Set.of(COSTLY_BUT_SAFE),
                () -> CompositeConversions.reshaping(
                        (source, row, out) -> {
                            add(type, source.data(), source.starts()[row], out);
                            return true;
                        },
                        new JsonBuilder()));
    }

    private static void add(DataType type, byte[] data, int start, JsonBuilder out) {
        if (data[start] == Json.NULL || !varies(type)) {
            out.value(data, start);
            return;
        }
        List<Integer> members = new ArrayList<>();
        for (int at = start + 1; data[at] != Json.END; at = Json.end(data, at)) {
            members.add(at);
        }
        if (type.is(TypeKind.MAP)) {
            // An entry is an array of its key and its value.
            members.sort((left, right) ->
                    Json.compare(data, left, Json.end(data, left + 1), data, right, Json.end(data, right + 1)));
        }
        out.beginArray();
        for (int i = 0; i < members.size(); i++) {
            add(type.is(TypeKind.STRUCT) ? type.member(i) : type.element(), data, members.get(i), out);
        }
        out.endArray();
    }
}
