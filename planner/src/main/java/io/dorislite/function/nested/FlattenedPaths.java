package io.dorislite.function.nested;

import static io.dorislite.function.BoundScalar.Trait.COSTLY_BUT_SAFE;
import static io.dorislite.function.VectorArrays.longs;
import static io.dorislite.function.VectorArrays.strings;
import static io.dorislite.function.declare.Parameter.CONDITION;
import static io.dorislite.function.declare.Parameter.DOCUMENT;
import static io.dorislite.function.declare.Parameter.TEXT;

import io.dorislite.function.Elements;
import io.dorislite.function.Kernel;
import io.dorislite.function.declare.Library;
import io.dorislite.type.json.Json;
import io.dorislite.type.json.JsonBuilder;
import io.dorislite.vector.BytesVector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Reads a path through an array of objects, as a table with {@code variant_enable_flatten_nested} does. Doris stores such an array
 * as an array for each of its paths. Here the document is stored as it is, and those arrays are built when they are read.
 */
public final class FlattenedPaths {
    public static final String PROPERTY = "variant_enable_flatten_nested";
    public static final String FUNCTION = "flattened_element_at";

    private FlattenedPaths() {}

    public static void declare(Library library) {
        library.scalar(COSTLY_BUT_SAFE, FUNCTION)
                .help(
                        "An object's member or, of an array of objects, the array of that member of each; NULL if none has it."
                                + " If the third argument is true, elements without it give null. Otherwise they are left out, and objects become an object of arrays.")
                .example(FUNCTION + "('[{\"a\": 1}, {\"b\": 2}]', 'a', true)", "[1,null]")
                .takes(DOCUMENT, TEXT, CONDITION)
                .binds("json", call -> call.returnsFrom(call.type(0), FlattenedPaths::member));
    }

    private static Kernel member() {
        JsonBuilder key = new JsonBuilder();
        JsonBuilder out = JsonBuilder.inWrittenOrder(false);
        List<Integer> members = new ArrayList<>();
        return (arguments, result, rows) -> {
            BytesVector keys = strings(arguments[1]);
            byte[] data = strings(arguments[0]).data();
            for (int row = 0; row < rows; row++) {
                key.clear();
                key.string(keys.data(), keys.starts()[row], keys.lengths()[row]);
                int start = strings(arguments[0]).starts()[row];
                boolean isArray = data[start] == Json.ARRAY;
                boolean found = false;
                members.clear();
                for (int at = isArray ? start + 1 : start; data[at] != Json.END; at = Json.end(data, at)) {
                    int member = Json.member(data, at, key.bytes(), 0, key.length());
                    boolean present = member >= 0 && data[member] != Json.NULL;
                    members.add(present ? member : -1);
                    found |= present;
                    if (!isArray) {
                        break;
                    }
                }
                out.clear();
                if (!found) {
                    result.setNull(row);
                    continue;
                } else if (!isArray) {
                    out.value(data, members.get(0));
                } else if (longs(arguments[2])[row] != 0) {
                    addArray(data, members, out);
                } else {
                    members.removeIf(member -> member < 0);
                    addTransposed(data, members, out);
                }
                Elements.store(result, row, out);
            }
        };
    }

    private static void addArray(byte[] data, List<Integer> values, JsonBuilder out) {
        out.beginArray();
        for (int value : values) {
            if (value < 0) {
                out.nullValue();
            } else {
                out.value(data, value);
            }
        }
        out.endArray();
    }

    /** Adds the values as an array or, if all are objects, as one object that has the values of each key. */
    private static void addTransposed(byte[] data, List<Integer> values, JsonBuilder out) {
        if (!values.stream().allMatch(value -> data[value] == Json.OBJECT)) {
            addArray(data, values, out);
            return;
        }
        Map<Integer, List<Integer>> byKey = new TreeMap<>((left, right) ->
                Json.compare(data, left, Json.stringEnd(data, left), data, right, Json.stringEnd(data, right)));
        for (int object : values) {
            for (int key = object + 1; data[key] != Json.END; key = Json.end(data, Json.stringEnd(data, key))) {
                byKey.computeIfAbsent(key, unused -> new ArrayList<>()).add(Json.stringEnd(data, key));
            }
        }
        out.beginObject();
        byKey.forEach((key, members) -> {
            out.key(Json.string(data, key));
            addTransposed(data, members, out);
        });
        out.endObject();
    }
}
