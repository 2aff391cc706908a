package io.dorislite.lease;

/**
 * The requests about leases. A request holds the sender's version of doris-lite, the operation's name and its
 * arguments, which {@link LeaseClient} lists. Segments pass between the two sides, so their versions must be equal.
 */
enum LeaseOperation {
    LEASE_SNAPSHOT,
    RENEW,
    RELEASE,
    PLAN,
    READ,
    LAYOUT,
    BEGIN_LOAD,
    TAKE_AUTO_INCREMENT,
    START_SEGMENT,
    APPEND,
    FINISH_SEGMENT,
    COMMIT
}
