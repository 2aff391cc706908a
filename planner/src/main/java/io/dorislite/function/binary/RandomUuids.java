package io.dorislite.function.binary;

import io.dorislite.error.ErrorCode;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.UUID;
import javax.crypto.Cipher;
import javax.crypto.KeyGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Unpredictable UUIDs of version 4, for one thread. {@link UUID#randomUUID} takes a lock of the whole JVM and hashes for each, so
 * all but the first few come from the key stream of AES in counter mode, under a random key.
 */
final class RandomUuids {
    private static final int UUIDS_PER_BLOCK = 256;
    private static final byte[] ZEROS = new byte[UUIDS_PER_BLOCK * 2 * Long.BYTES];

    private int drawnSingly;
    private @Nullable Cipher cipher;
    private ByteBuffer block = ByteBuffer.allocate(0);

    UUID next() {
        if (drawnSingly < UUIDS_PER_BLOCK) {
            drawnSingly++;
            return UUID.randomUUID();
        }
        if (!block.hasRemaining()) {
            cipher = cipher == null ? newCipher() : cipher;
            block = ByteBuffer.wrap(cipher.update(ZEROS));
        }
        // Four bits give the version, and two the variant.
        return new UUID((block.getLong() & ~0xF000L) | 0x4000L, (block.getLong() >>> 2) | Long.MIN_VALUE);
    }

    private static Cipher newCipher() {
        try {
            Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, KeyGenerator.getInstance("AES").generateKey());
            return cipher;
        } catch (GeneralSecurityException e) {
            throw ErrorCode.NOT_SUPPORTED.exception("This JVM cannot use AES with CTR", e);
        }
    }
}
