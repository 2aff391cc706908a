package io.dorislite.function.geo;

import static io.dorislite.function.BoundScalar.Trait.COSTLY_BUT_SAFE;
import static io.dorislite.function.VectorArrays.doubles;
import static io.dorislite.function.VectorArrays.strings;
import static io.dorislite.function.declare.Call.returning;
import static io.dorislite.function.declare.Parameter.REAL;
import static io.dorislite.function.declare.Parameter.TEXT;

import io.dorislite.error.ErrorCode;
import io.dorislite.function.BoundScalar;
import io.dorislite.function.ConversionException;
import io.dorislite.function.Kernel;
import io.dorislite.function.RowKernels;
import io.dorislite.function.VectorArrays;
import io.dorislite.function.declare.Definition;
import io.dorislite.function.declare.Library;
import io.dorislite.type.DataType;
import io.dorislite.type.value.TextForm;
import io.dorislite.vector.FlatVector;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Points, and distances and angles on a sphere. A point is a string in little-endian Well-Known Binary, which users may
 * store: {@code 1:u8 1:u32 longitude:f64 latitude:f64}, in degrees.
 */
public final class PointFunctions {
    /** The mean radius that Doris uses. */
    private static final double EARTH_RADIUS_METRES = 6_371_010;

    private static final int WKB_BYTES = 21;
    private static final int WKB_POINT = 1;
    private static final int SRID_FLAG = 0x2000_0000;
    private static final int WKB_LAST_SHAPE = 7;
    private static final String NUMBER_TEXT = "([-+]?+(?:\\d++\\.?+\\d*+|\\.\\d++)(?:e[-+]?+\\d++)?+)";
    private static final Pattern WKT =
            Pattern.compile("(?i)\\s*+POINT\\s*+\\(\\s*+" + NUMBER_TEXT + "\\s++" + NUMBER_TEXT + "\\s*+\\)\\s*+");
    private static final Pattern OTHER_SHAPE =
            Pattern.compile("(?i)\\s*+(LINESTRING|POLYGON|MULTI\\w++|GEOMETRYCOLLECTION|CIRCLE)");

    private PointFunctions() {}

    private record Point(double longitude, double latitude) {
        static @Nullable Point of(double longitude, double latitude) {
            return Math.abs(longitude) <= 180 && Math.abs(latitude) <= 90
                    ? new Point(longitude + 0.0, latitude + 0.0)
                    : null;
        }

        static @Nullable Point read(byte[] wkb) {
            boolean hasSrid = wkb.length == WKB_BYTES + Integer.BYTES;
            if ((wkb.length != WKB_BYTES && !hasSrid) || (wkb[0] & ~1) != 0) {
                return null;
            }
            ByteBuffer in = ByteBuffer.wrap(wkb);
            in.order(in.get() == 1 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
            // PostGIS's extended form flags the type, and puts the number of a coordinate system after it.
            return in.getInt() == (hasSrid ? WKB_POINT | SRID_FLAG : WKB_POINT)
                    ? of(in.getDouble(wkb.length - 2 * Double.BYTES), in.getDouble(wkb.length - Double.BYTES))
                    : null;
        }

        byte[] wkb() {
            return ByteBuffer.allocate(WKB_BYTES)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .put((byte) 1)
                    .putInt(WKB_POINT)
                    .putDouble(longitude)
                    .putDouble(latitude)
                    .array();
        }

        /** Returns the angle in radians at the Earth's centre, by the haversine formula. */
        double angleTo(Point other) {
            double north = Math.sin(Math.toRadians(other.latitude - latitude) / 2);
            double east = Math.sin(Math.toRadians(other.longitude - longitude) / 2);
            double haversine = north * north
                    + east * east * Math.cos(Math.toRadians(latitude)) * Math.cos(Math.toRadians(other.latitude));
            return 2 * Math.asin(Math.sqrt(Math.min(1, haversine)));
        }

        /** Returns the initial bearing in radians, or NaN if the points are equal or opposite and so have none. */
        double azimuthTo(Point other) {
            boolean isPole = Math.abs(latitude) == 90;
            double turn = Math.abs(other.longitude - longitude);
            if ((latitude == other.latitude && (isPole || turn % 360 == 0))
                    || (latitude == -other.latitude && (isPole || turn == 180))) {
                return Double.NaN;
            }
            double from = Math.toRadians(latitude);
            double to = Math.toRadians(other.latitude);
            double east = Math.toRadians(other.longitude - longitude);
            return withinTurn(Math.atan2(
                    Math.sin(east) * Math.cos(to),
                    Math.cos(from) * Math.sin(to) - Math.sin(from) * Math.cos(to) * Math.cos(east)));
        }
    }

    private interface PointReader {
        @Nullable
        Point read(FlatVector[] arguments, int position, int row);
    }

    public static void declare(Library library) {
        library.topic("Points on the Earth");
        making(library.scalar("st_point").takes(REAL, REAL), PointFunctions::ofCoordinates)
                .help(
                        "The point with a longitude and a latitude, in degrees; NULL if either is out of range. A point is a string of bytes. There are no other shapes.")
                .example("st_astext(st_point(24.7, 56.7))", "POINT (24.7 56.7)");
        making(library.scalar("st_geometryfromtext", "st_geomfromtext").takes(TEXT), PointFunctions::ofText)
                .help("The point that Well-Known Text spells, or NULL. Another shape is an error.")
                .example("st_x(st_geometryfromtext('POINT (1.5 2)'))", "1.5");
        making(library.scalar("st_geometryfromwkb", "st_geomfromwkb").takes(TEXT), PointFunctions::ofHex)
                .help("The inverse of `st_asbinary`, or NULL.")
                .example("st_y(st_geometryfromwkb(st_asbinary(st_point(1, 2))))", "2");
        printing(
                        library.scalar("st_astext", "st_aswkt"),
                        point -> "POINT (" + TextForm.ofFloating(DataType.DOUBLE, point.longitude) + " "
                                + TextForm.ofFloating(DataType.DOUBLE, point.latitude) + ")")
                .help("A point in Well-Known Text.")
                .example("st_astext(st_point(1, 2))", "POINT (1 2)");
        printing(library.scalar("st_asbinary"), point -> "\\x" + HexFormat.of().formatHex(point.wkb()))
                .help("A point in Well-Known Binary, as `\\x` and hexadecimal digits.")
                .example("length(st_asbinary(st_point(1, 2)))", "44");
        measuring(library.scalar("st_x").takes(TEXT), 1, points -> points[0].longitude)
                .help("A point's longitude.")
                .example("st_x(st_point(24.7, 56.7))", "24.7");
        measuring(library.scalar("st_y").takes(TEXT), 1, points -> points[0].latitude)
                .help("A point's latitude.")
                .example("st_y(st_point(24.7, 56.7))", "56.7");
        measuring(
                        library.scalar("st_distance_sphere").takes(REAL, REAL, REAL, REAL),
                        2,
                        points -> points[0].angleTo(points[1]) * EARTH_RADIUS_METRES)
                .help("The metres between two places, each given as a longitude and a latitude.")
                .example("round(st_distance_sphere(0, 0, 1, 0))", "111195");
        measuring(
                        library.scalar("st_angle_sphere").takes(REAL, REAL, REAL, REAL),
                        2,
                        points -> Math.toDegrees(points[0].angleTo(points[1])))
                .help("The degrees between two places, seen from the Earth's centre.")
                .example("round(st_angle_sphere(0, 0, 45, 0))", "45");
        measuring(library.scalar("st_azimuth").takes(TEXT, TEXT), 1, points -> points[0].azimuthTo(points[1]))
                .help(
                        "The radians clockwise from north in which the second point lies from the first. NULL if they are equal or opposite.")
                .example("degrees(st_azimuth(st_point(0, 0), st_point(1, 0)))", "90");
        measuring(
                        library.scalar("st_angle").takes(TEXT, TEXT, TEXT),
                        1,
                        points -> withinTurn(points[1].azimuthTo(points[2]) - points[1].azimuthTo(points[0])))
                .help("The radians clockwise from the first point to the third, seen from the second.")
                .example("degrees(st_angle(st_point(1, 0), st_point(0, 0), st_point(0, 1)))", "270");
    }

    private static double withinTurn(double radians) {
        return radians < 0 ? radians + 2 * Math.PI : radians + 0.0;
    }

    private static @Nullable Point ofCoordinates(FlatVector[] arguments, int position, int row) {
        return Point.of(doubles(arguments[position])[row], doubles(arguments[position + 1])[row]);
    }

    private static @Nullable Point ofBytes(FlatVector[] arguments, int position, int row) {
        return Point.read(VectorArrays.bytes(arguments[position], row));
    }

    private static @Nullable Point ofText(FlatVector[] arguments, int position, int row) {
        String text = strings(arguments[position]).string(row);
        Matcher shape = OTHER_SHAPE.matcher(text);
        if (shape.lookingAt()) {
            throw ErrorCode.NOT_SUPPORTED.exception(
                    "The shape " + ConversionException.quote(shape.group(1)) + " is not supported; only points are");
        }
        Matcher point = WKT.matcher(text);
        return point.matches()
                ? Point.of(Double.parseDouble(point.group(1)), Double.parseDouble(point.group(2)))
                : null;
    }

    private static @Nullable Point ofHex(FlatVector[] arguments, int position, int row) {
        String text = strings(arguments[position]).string(row);
        byte[] wkb;
        try {
            wkb = HexFormat.of().parseHex(text.startsWith("\\x") ? text.substring(2) : text);
        } catch (IllegalArgumentException malformed) {
            return null;
        }
        // The low byte of the shape's type is at one end of its word, and the byte at the other end is 0 in plain WKB.
        if (wkb.length > WKB_BYTES && (wkb[1] | wkb[4]) > WKB_POINT && (wkb[1] | wkb[4]) <= WKB_LAST_SHAPE) {
            throw ErrorCode.NOT_SUPPORTED.exception("A shape other than a point is not supported");
        }
        return Point.read(wkb);
    }

    private static Definition<BoundScalar> making(Definition<BoundScalar> function, PointReader reader) {
        return function.binds(
                DataType.STRING,
                (call, type) -> call.returns(type, RowKernels.ofBytes(call.name(), (arguments, row) -> {
                    Point point = reader.read(arguments, 0, row);
                    return point == null ? null : point.wkb();
                })));
    }

    private static Definition<BoundScalar> printing(Definition<BoundScalar> function, Function<Point, String> printer) {
        return function.takes(TEXT)
                .binds(
                        DataType.STRING,
                        (call, type) -> call.returns(
                                type,
                                RowKernels.ofString(call.name(), (arguments, row) -> {
                                    Point point = ofBytes(arguments, 0, row);
                                    return point == null ? null : printer.apply(point);
                                }),
                                COSTLY_BUT_SAFE));
    }

    /** Declares a function of points that are each one string or two coordinates. A measure of NaN becomes NULL. */
    private static Definition<BoundScalar> measuring(
            Definition<BoundScalar> function, int argumentsPerPoint, ToDoubleFunction<Point[]> measure) {
        PointReader reader = argumentsPerPoint == 1 ? PointFunctions::ofBytes : PointFunctions::ofCoordinates;
        Kernel kernel = (arguments, result, rows) -> {
            Point[] points = new Point[arguments.length / argumentsPerPoint];
            for (int row = 0; row < rows; row++) {
                int valid = 0;
                for (int i = 0; i < points.length; i++) {
                    Point point = reader.read(arguments, i * argumentsPerPoint, row);
                    if (point != null) {
                        points[valid++] = point;
                    }
                }
                doubles(result)[row] = valid == points.length ? measure.applyAsDouble(points) : Double.NaN;
                if (Double.isNaN(doubles(result)[row])) {
                    result.setNull(row);
                }
            }
        };
        return function.binds(DataType.DOUBLE, returning(kernel, COSTLY_BUT_SAFE));
    }
}
