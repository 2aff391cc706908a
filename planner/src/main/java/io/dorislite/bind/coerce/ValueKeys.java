package io.dorislite.bind.coerce;

import io.dorislite.function.cast.EntryOrder;
import io.dorislite.function.cast.KeyOrder;
import io.dorislite.plan.Node;
import io.dorislite.plan.ProjectNode;
import io.dorislite.plan.Rex;
import io.dorislite.type.DataType;
import java.util.List;
import org.apache.calcite.rex.RexNode;

/** Makes the keys by which rows are grouped, sorted or made distinct. Operators compare their bytes, so equal values need equal bytes. */
public final class ValueKeys {
    private ValueKeys() {}

    public static RexNode of(RexNode value) {
        DataType type = Rex.type(value);
        RexNode key = KeyOrder.varies(type) ? Rex.call(KeyOrder.sorted(type), List.of(value)) : value;
        return EntryOrder.varies(type) ? Rex.call(EntryOrder.sorted(type), List.of(key)) : key;
    }

    public static List<RexNode> of(List<RexNode> values) {
        return values.stream().map(ValueKeys::of).toList();
    }

    /** Returns the rows with each column as its key. */
    public static Node of(Node rows) {
        return rows.types().stream().anyMatch(type -> KeyOrder.varies(type) || EntryOrder.varies(type))
                ? ProjectNode.of(rows, of(rows.columns()))
                : rows;
    }
}
