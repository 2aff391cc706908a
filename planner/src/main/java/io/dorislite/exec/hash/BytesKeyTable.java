package io.dorislite.exec.hash;

import static io.dorislite.vector.PagedArray.offsetOf;
import static io.dorislite.vector.PagedArray.pageOf;

import io.dorislite.error.ErrorCode;
import io.dorislite.jit.NoInline;
import io.dorislite.type.DataType;
import io.dorislite.type.LittleEndian;
import io.dorislite.vector.BytesVector;
import io.dorislite.vector.FlatVector;
import io.dorislite.vector.PagedArray;
import java.util.Arrays;
import java.util.List;

/**
 * The table for keys that are byte strings. Each key is a record in a block, aligned to eight bytes:
 *
 * <pre>
 * number:i32  length:i32  bytes
 * </pre>
 *
 * A record's address is its block's number and its offset in words, combined like an index of a {@link PagedArray}. A slot holds
 * the high 32 bits of the key's hash above the address plus one. Those bits also give the home slot, so growing reads no key.
 */
final class BytesKeyTable extends KeyTable {
    private static final long TAG = -1L << 32;
    private static final int HEADER_BYTES = 8;
    private static final int BLOCK_BYTES = PagedArray.PAGE_SIZE * Long.BYTES;
    private static final int FIRST_BLOCK_BYTES = 256;
    private static final int MAX_BLOCKS = pageOf(Integer.MAX_VALUE);

    private final KeyPacker packer;
    private final int signBytes;
    private final PagedArray.Ints addresses = new PagedArray.Ints();

    /** The blocks double in size up to {@link #BLOCK_BYTES}. A longer key has a block to itself. */
    private byte[][] blocks = {{}};

    private int lastBlock;
    private int lastBlockUsed;
    private long blockBytes;
    private long[] hashes = {};

    BytesKeyTable(List<DataType> types, long spareBytes) {
        super(types, spareBytes, 1);
        packer = new KeyPacker(types);
        signBytes = KeyPacker.signBytes(types);
    }

    @Override
    void lookUp(FlatVector column, int rows, int[] numbers, boolean inserts) {
        BytesVector keys = (BytesVector) column;
        byte[] data = keys.data();
        int[] starts = keys.starts();
        int[] lengths = keys.lengths();
        long[][] pages = slots.pages();
        addresses.growTo(size + (inserts ? rows : 0));
        NoInline.run(() -> {
            hash(keys, rows);
            prefetch(rows, numbers);
        });
        for (int row = 0; row < rows; row++) {
            if (keys.isNull(row)) {
                if (nullNumber == ABSENT && inserts) {
                    nullNumber = size;
                    append(data, 0, 0);
                }
                numbers[row] = nullNumber;
                continue;
            }
            long hash = hashes[row];
            int number = ABSENT;
            for (int at = (int) (hash >>> shift); number == ABSENT; at = (at + 1) & (slotCount - 1)) {
                long slot = pages[pageOf(at)][offsetOf(at)];
                if (slot == 0) {
                    if (inserts) {
                        number = size;
                        pages[pageOf(at)][offsetOf(at)] = (hash & TAG) | (append(data, starts[row], lengths[row]) + 1L);
                    }
                    break;
                }
                if (((slot ^ hash) & TAG) == 0) {
                    number = numberIfEqual((int) slot - 1, data, starts[row], lengths[row]);
                }
            }
            numbers[row] = number;
        }
    }

    private void hash(FlatVector keys, int rows) {
        if (hashes.length < rows) {
            hashes = new long[Math.max(rows, 2 * hashes.length)];
        }
        Arrays.fill(hashes, 0, rows, 0x2545F4914F6CDD1DL);
        packer.comparable(keys).mixInto(hashes);
        for (int row = 0; row < rows; row++) {
            hashes[row] *= 0xD6E8FEB86659FD93L;
        }
    }

    /** Loads each row's home slot, and then the records of those that probably hold the row's key. */
    private void prefetch(int rows, int[] scratch) {
        if (slotCount > CACHED_LONGS) {
            int likely = 0;
            for (int row = 0; row < rows; row++) {
                long slot = slots.get((int) (hashes[row] >>> shift));
                scratch[likely] = (int) slot - 1;
                likely += ((slot ^ hashes[row]) & TAG) == 0 && slot != 0 ? 1 : 0;
            }
            long loaded = 0;
            for (int i = 0; i < likely; i++) {
                loaded += blocks[pageOf(scratch[i])][offsetOf(scratch[i]) * Long.BYTES];
            }
            prefetched = loaded;
        }
    }

    private int numberIfEqual(int address, byte[] data, int start, int length) {
        byte[] block = blocks[pageOf(address)];
        int at = offsetOf(address) * Long.BYTES;
        long header = LittleEndian.getLong(block, at);
        return (header >>> Integer.SIZE) == length
                        && ShortBytes.equal(
                                block, at + HEADER_BYTES + signBytes, data, start + signBytes, length - signBytes)
                ? (int) header
                : ABSENT;
    }

    /** Stores a key under the next number, and returns its address. */
    private int append(byte[] data, int start, int length) {
        int recordBytes = HEADER_BYTES + ((length + Long.BYTES - 1) & -Long.BYTES);
        if (recordBytes > blocks[lastBlock].length - lastBlockUsed) {
            addBlock(recordBytes);
        }
        LittleEndian.putLong(blocks[lastBlock], lastBlockUsed, ((long) length << Integer.SIZE) | size);
        ShortBytes.copy(data, start, blocks[lastBlock], lastBlockUsed + HEADER_BYTES, length);
        int address = (lastBlock << PagedArray.PAGE_BITS) | (lastBlockUsed / Long.BYTES);
        lastBlockUsed += recordBytes;
        addresses.set(size++, address);
        return address;
    }

    private void addBlock(int leastBytes) {
        if (lastBlock + 1 == MAX_BLOCKS) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("One hash table cannot hold over 8 GB of keys");
        }
        if (lastBlock + 1 == blocks.length) {
            blocks = Arrays.copyOf(blocks, 2 * blocks.length);
        }
        int length = (int) Math.max(leastBytes, Math.min(BLOCK_BYTES, FIRST_BLOCK_BYTES + blockBytes));
        blocks[++lastBlock] = new byte[length];
        lastBlockUsed = 0;
        blockBytes += length;
    }

    @Override
    void reinsert(long[] page) {
        for (long slot : page) {
            if (slot != 0) {
                int at = (int) (slot >>> shift);
                while (slots.get(at) != 0) {
                    at = (at + 1) & (slotCount - 1);
                }
                slots.set(at, slot);
            }
        }
    }

    @Override
    void copyKeys(int[] numbers, int count, FlatVector out) {
        BytesVector keys = (BytesVector) out;
        for (int i = 0; i < count; i++) {
            int address = addresses.get(numbers[i]);
            byte[] block = blocks[pageOf(address)];
            int at = offsetOf(address) * Long.BYTES;
            int length = LittleEndian.getInt(block, at + Integer.BYTES);
            int to = keys.allocate(i, length);
            ShortBytes.copy(block, at + HEADER_BYTES, keys.data(), to, length);
            if (numbers[i] == nullNumber) {
                keys.setNull(i);
            }
        }
    }

    @Override
    public boolean canGrow() {
        return super.canGrow() && lastBlock < MAX_BLOCKS / 2;
    }

    @Override
    long keyBytes() {
        return addresses.bytes() + blockBytes;
    }
}
