package io.dorislite.table.scan;

import io.dorislite.catalog.Index;
import io.dorislite.error.Cancellation;
import io.dorislite.io.ByteRange;
import io.dorislite.s3.StoreDownException;
import io.dorislite.segment.ColdParts;
import io.dorislite.segment.Segment;
import io.dorislite.segment.StoredColumn;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Prefetches the pages that a scan will read from remote segments. It requests a <em>window</em> of morsels at a time,
 * and stays one window ahead of the readers. Windows start small, so that a scan that stops early fetches little.
 * Thread-safe.
 */
final class ReadAhead {
    private static final int MOST_MORSELS_PER_WINDOW = 64;
    private static final long MILLIS_BETWEEN_CHECKS = 20;

    private final List<Scan.Morsel> morsels;
    private final List<StoredColumn> columns;
    private final List<StoredColumn> keys;
    private final long mostBytes;

    /** The completion of each window's requests, by the number of the window's first morsel. */
    private final NavigableMap<Integer, CompletableFuture<?>> windows = new TreeMap<>();

    private int scheduled;

    private ReadAhead(List<Scan.Morsel> morsels, Index index, int[] columnIds, long mostBytes) {
        this.morsels = morsels;
        this.columns = Arrays.stream(columnIds)
                .filter(id -> id != Scan.ROW_ID)
                .mapToObj(index::stored)
                .toList();
        this.keys = index.storedKeys();
        this.mostBytes = mostBytes;
    }

    /** Returns null if no morsel reads a remote segment. */
    static @Nullable ReadAhead of(List<Scan.Morsel> morsels, Index index, int[] columnIds) {
        for (Scan.Morsel morsel : morsels) {
            for (List<RowsetSlice> input : morsel.inputs()) {
                for (RowsetSlice slice : input) {
                    if (slice.segment().isRemote()) {
                        return new ReadAhead(morsels, index, columnIds, ColdParts.aheadBytes(slice.segment()) / 2);
                    }
                }
            }
        }
        return null;
    }

    /** Waits until a morsel's pages are in the cache. */
    void await(int morsel, Cancellation cancellation) {
        CompletableFuture<?> window = scheduleUpTo(morsel);
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    window.get(MILLIS_BETWEEN_CHECKS, TimeUnit.MILLISECONDS);
                    return;
                } catch (InterruptedException e) {
                    interrupted = true;
                } catch (TimeoutException e) {
                    cancellation.check();
                } catch (ExecutionException e) {
                    // Only a store that is down fails the scan here. Other errors may not recur, as when a segment has
                    // moved.
                    if (e.getCause() instanceof StoreDownException failure
                            && slices(morsel).anyMatch(slice -> slice.segment().isRemote())) {
                        throw failure.code().exception(String.valueOf(failure.getMessage()), failure);
                    }
                    return;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private Stream<RowsetSlice> slices(int morsel) {
        return morsels.get(morsel).inputs().stream().flatMap(List::stream);
    }

    private synchronized CompletableFuture<?> scheduleUpTo(int morsel) {
        while (scheduled < morsels.size() && (scheduled <= morsel || (morsel > 0 && windows.lastKey() <= morsel))) {
            scheduleWindow();
        }
        return windows.floorEntry(morsel).getValue();
    }

    private void scheduleWindow() {
        int first = scheduled;
        int end = Math.min(morsels.size(), first + Math.min(MOST_MORSELS_PER_WINDOW, 3 * first + 1));
        Map<Segment, Set<ByteRange>> requested = new LinkedHashMap<>();
        for (long room = mostBytes; scheduled < end; scheduled++) {
            Map<Segment, Set<ByteRange>> parts = partsOf(scheduled);
            room -= parts.entrySet().stream()
                    .flatMap(each -> each.getValue().stream()
                            .filter(part -> !requested
                                    .getOrDefault(each.getKey(), Set.of())
                                    .contains(part)))
                    .mapToLong(ByteRange::length)
                    .sum();
            if (room < 0) {
                // A morsel that is too large to prefetch is skipped, and read page by page.
                scheduled = Math.max(scheduled, first + 1);
                break;
            }
            parts.forEach((segment, more) ->
                    requested.computeIfAbsent(segment, key -> new HashSet<>()).addAll(more));
        }
        windows.put(
                first,
                CompletableFuture.allOf(requested.entrySet().stream()
                        .flatMap(each -> ColdParts.fetch(each.getKey(), each.getValue()).stream())
                        .toArray(CompletableFuture<?>[]::new)));
    }

    private Map<Segment, Set<ByteRange>> partsOf(int morsel) {
        List<StoredColumn> read = morsels.get(morsel).inputs().size() == 1
                ? columns
                : Stream.concat(columns.stream(), keys.stream()).toList();
        Map<Segment, Set<ByteRange>> parts = new LinkedHashMap<>();
        slices(morsel)
                .filter(slice -> slice.segment().isRemote())
                .forEach(slice -> read.forEach(column -> ColdParts.addPages(
                        slice.segment(),
                        column,
                        slice.from(),
                        slice.to(),
                        slice.marksAreLive() ? slice.marks() : null,
                        parts.computeIfAbsent(slice.segment(), key -> new HashSet<>()))));
        return parts;
    }
}
