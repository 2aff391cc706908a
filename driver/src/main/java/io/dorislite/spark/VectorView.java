package io.dorislite.spark;

import io.dorislite.error.ErrorCode;
import io.dorislite.type.Bytes;
import io.dorislite.type.DataType;
import io.dorislite.type.TypeKind;
import io.dorislite.type.value.CompositeValues;
import io.dorislite.type.value.TextForm;
import io.dorislite.vector.BytesVector;
import io.dorislite.vector.DoubleVector;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.LongVector;
import io.dorislite.vector.Vector;
import io.dorislite.vector.WideVector;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Shows one of our vectors to Spark, without copying its numbers or strings. It is valid for as long as the vector is.
 * Spark calls only the getter that fits the type.
 */
final class VectorView extends ColumnVector {
    private static final int[] NO_OFFSETS = {};

    private final FlatVector vector;
    private final boolean @Nullable [] nulls;
    private final long[] longs;

    /** The elements of an ARRAY, the keys and the values of a MAP, or the fields of a STRUCT. */
    private final VectorView[] children;

    /** Where each row's elements or entries start among the children's rows. */
    private final int[] offsets;

    static VectorView of(DataType type, Vector values) {
        FlatVector vector = values.flat();
        if (type.isComposite()) {
            return type.is(TypeKind.STRUCT) ? ofStructs(type, vector) : ofLists(type, vector);
        }
        return new VectorView(
                type, SparkTypes.isShownAsText(type) ? texts(type, vector) : vector, new VectorView[0], NO_OFFSETS);
    }

    private VectorView(DataType type, FlatVector vector, VectorView[] children, int[] offsets) {
        super(SparkTypes.toSpark(type));
        this.vector = vector;
        this.children = children;
        this.offsets = offsets;
        nulls = vector.mayHaveNulls() ? vector.nulls() : null;
        longs = vector instanceof LongVector numbers ? numbers.values() : new long[0];
    }

    private static FlatVector texts(DataType type, FlatVector values) {
        DataType shown = type.isDocument() ? DataType.JSON : type;
        BytesVector texts = new BytesVector();
        for (int row = 0; row < values.size(); row++) {
            Object payload = values.get(row);
            texts.appendPayload(payload == null ? null : Bytes.utf8(TextForm.of(shown, payload, ZoneOffset.UTC)));
        }
        return texts;
    }

    private static VectorView ofStructs(DataType type, FlatVector structs) {
        FlatVector[] fields = FlatVector.create(
                type.members().stream().map(DataType.Member::type).toList());
        for (int row = 0; row < structs.size(); row++) {
            List<@Nullable Object> members =
                    structs.get(row) instanceof Bytes struct ? CompositeValues.members(type, struct) : null;
            for (int field = 0; field < fields.length; field++) {
                fields[field].appendPayload(members == null ? null : members.get(field));
            }
        }
        VectorView[] children = new VectorView[fields.length];
        Arrays.setAll(children, field -> of(type.member(field), fields[field]));
        return new VectorView(type, structs, children, NO_OFFSETS);
    }

    private static VectorView ofLists(DataType type, FlatVector lists) {
        FlatVector elements = FlatVector.create(type.element().layout());
        int[] offsets = new int[lists.size() + 1];
        for (int row = 0; row < lists.size(); row++) {
            if (lists.get(row) instanceof Bytes list) {
                CompositeValues.members(type, list).forEach(elements::appendPayload);
            }
            offsets[row + 1] = elements.size();
        }
        VectorView all = of(type.element(), elements);
        if (type.is(TypeKind.ARRAY)) {
            return new VectorView(type, lists, new VectorView[] {all}, offsets);
        }
        if (all.children[0].hasNull()) {
            throw ErrorCode.INVALID_VALUE.exception(
                    "A MAP has a NULL key, which Spark does not allow; read its map_entries with the option query");
        }
        return new VectorView(type, lists, all.children, offsets);
    }

    @Override
    public boolean hasNull() {
        return numNulls() > 0;
    }

    @Override
    public int numNulls() {
        int count = 0;
        for (int row = 0; nulls != null && row < vector.size(); row++) {
            count += nulls[row] ? 1 : 0;
        }
        return count;
    }

    @Override
    public boolean isNullAt(int row) {
        return nulls != null && nulls[row];
    }

    @Override
    public boolean getBoolean(int row) {
        return longs[row] != 0;
    }

    @Override
    public byte getByte(int row) {
        return (byte) longs[row];
    }

    @Override
    public short getShort(int row) {
        return (short) longs[row];
    }

    @Override
    public int getInt(int row) {
        return (int) longs[row];
    }

    @Override
    public long getLong(int row) {
        return longs[row];
    }

    @Override
    public float getFloat(int row) {
        return (float) getDouble(row);
    }

    @Override
    public double getDouble(int row) {
        return ((DoubleVector) vector).values()[row];
    }

    @Override
    public @Nullable Decimal getDecimal(int row, int precision, int scale) {
        if (isNullAt(row)) {
            return null;
        }
        if (!(vector instanceof WideVector wide)) {
            return Decimal.createUnsafe(longs[row], precision, scale);
        }
        return precision <= DataType.MAX_LONG_DECIMAL_DIGITS
                ? Decimal.createUnsafe(wide.lows()[row], precision, scale)
                : Decimal.apply(new BigDecimal(wide.bigInteger(row), scale), precision, scale);
    }

    @Override
    public @Nullable UTF8String getUTF8String(int row) {
        BytesVector strings = (BytesVector) vector;
        return isNullAt(row)
                ? null
                : UTF8String.fromBytes(strings.data(), strings.starts()[row], strings.lengths()[row]);
    }

    @Override
    public byte @Nullable [] getBinary(int row) {
        return vector.get(row) instanceof Bytes bytes ? bytes.array() : null;
    }

    @Override
    public @Nullable ColumnarArray getArray(int row) {
        return isNullAt(row) ? null : new ColumnarArray(children[0], offsets[row], offsets[row + 1] - offsets[row]);
    }

    @Override
    public @Nullable ColumnarMap getMap(int row) {
        return isNullAt(row)
                ? null
                : new ColumnarMap(children[0], children[1], offsets[row], offsets[row + 1] - offsets[row]);
    }

    @Override
    public ColumnVector getChild(int field) {
        return children[field];
    }

    @Override
    public void close() {}
}
