package io.dorislite.wire;

/**
 * The requests of the driver's own protocol. A request holds the operation's name, the connection's id and the arguments listed
 * below. A reply holds true and the results listed below, or false and a failure. {@link WireWriter} gives the bytes of each.
 *
 * <p>"State" is a {@code Link.State} with the latest warnings. Rows are a run of {@link Marker#BATCH}es and then one other
 * marker.
 */
public enum WireOperation {
    /**
     * Takes the options and the client's port. Returns the connection's id, the size limit of a request, the connection's state
     * and the server's {@link #REVISION}.
     */
    OPEN,
    CLOSE,
    PING,
    /** Takes the id of the execution to cancel, whose own request may not have arrived yet. */
    CANCEL,
    /** Takes auto-commit, read-only and the schema, each optional. Returns the state. */
    CHANGE,
    COMMIT,
    ROLLBACK,
    SCHEMAS,
    /** Takes an optional pattern for the schema and one for the table. Returns the tables that match. */
    TABLES,
    FUNCTIONS,
    /** Takes SQL. Returns its number of parameters, and whether it gives rows. The server keeps no handle for the client. */
    COMPILE,
    /** Takes SQL. Returns the types of its parameters. */
    PARAMETER_TYPES,
    /** Takes SQL. Returns the columns of its result. */
    COLUMNS,
    /**
     * Takes an execution (an id, a timeout in milliseconds, SQL and one row of parameters), the most rows and the fetch size.
     * Returns the state, and then either columns and rows or an update count and generated keys.
     */
    EXECUTE,
    /** Takes an execution with any number of parameter rows. Returns the state, update counts and generated keys. */
    EXECUTE_BATCH,
    /** Takes the id of an execution and the fetch size. Returns the next rows of its result. */
    FETCH,
    /** Takes the id of the execution whose result is to be closed. */
    CLOSE_RESULT,
    /** Returns whether a transaction is open. Since revision 1. */
    IN_TRANSACTION,
    /** Takes the id of an execution and the bytes of a request about a lease. Returns the reply's bytes. Since revision 1. */
    LEASE;

    /**
     * Counts the additions to the protocol. A client uses only those that its server has, so the two may be of different
     * releases. A server of revision 0 sends no number. Revision 1 adds {@link #IN_TRANSACTION}, {@link #LEASE} and {@link #ROW_WITH_INSTANTS}.
     */
    public static final int REVISION = 1;

    /** The first byte of a row of parameters. */
    static final byte PLAIN_ROW = 1;

    /** The first byte of a row of parameters in which each value is followed by its optional instant. */
    static final byte ROW_WITH_INSTANTS = 2;

    /** The content type of requests and replies. Its version must be raised for any change that a released peer would misread. */
    public static final String CONTENT_TYPE = "application/vnd.doris-lite.v1";

    public static final String CONTENT_FAMILY = "application/vnd.doris-lite.";

    public enum Marker {
        BATCH,
        MORE,
        END,
        /** A failure follows. */
        FAILED
    }
}
