package io.dorislite.function.binary;

import static io.dorislite.function.declare.Parameter.TEXT;

import com.google.common.primitives.Bytes;
import io.dorislite.error.ErrorCode;
import io.dorislite.function.BoundScalar;
import io.dorislite.function.ConversionException;
import io.dorislite.function.LastCompiled;
import io.dorislite.function.RowKernels;
import io.dorislite.function.VectorArrays;
import io.dorislite.function.declare.Call;
import io.dorislite.function.declare.Library;
import io.dorislite.type.DataType;
import io.dorislite.vector.FlatVector;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.IllegalBlockSizeException;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * AES, compatible with Doris's, so that values which it encrypted can be read. The key is folded to the cipher's length
 * by XOR, as in MySQL. In GCM a ciphertext is {@code iv:u8[12] data tag:u8[16]}.
 */
public final class CipherFunctions {
    /** The variable that gives the mode of a call that names none. */
    public static final String MODE_VARIABLE = "block_encryption_mode";

    public static final Pattern MODE = Pattern.compile("AES_(128|192|256)_(ECB|CBC|CFB|CFB8|CFB128|CTR|OFB|GCM)");

    /** Doris completes a short initialisation vector with the rest of this. */
    private static final String IV_FILLER = "DORISDORISDORIS_";

    private static final int GCM_IV_BYTES = 12;
    private static final int GCM_TAG_BITS = 128;

    private CipherFunctions() {}

    public static void declare(Library library) {
        library.topic("Ciphers");
        library.scalar("aes_encrypt")
                .help(
                        "The text encrypted with a key, and optionally with an initialisation vector, a mode, and for GCM data to authenticate. A mode is `AES_`, then 128, 192 or 256, then `_ECB`, `_CBC`, `_CFB`, `_CFB8`, `_CFB128`, `_CTR`, `_OFB` or `_GCM`. The default is that of `block_encryption_mode`, or else `AES_128_ECB`, which shows which texts are equal; to hide that, use GCM with a new vector for each value.")
                .example(
                        "to_base64(aes_encrypt('text', 'F3229A0B371ED2D9441B830D21A390C3'))",
                        "wr2JEDVXzL9+2XtRhgIloA==")
                .takes(TEXT, TEXT)
                .optionally(TEXT, TEXT, TEXT)
                .binds(DataType.STRING, (call, type) -> bind(call, Cipher.ENCRYPT_MODE));
        library.scalar("aes_decrypt")
                .help(
                        "The inverse of `aes_encrypt`. NULL if the padding, or the tag of GCM, shows that the key or the data is wrong.")
                .example("aes_decrypt(aes_encrypt('text', 'key'), 'key')", "text")
                .takes(TEXT, TEXT)
                .optionally(TEXT, TEXT, TEXT)
                .binds(DataType.STRING, (call, type) -> bind(call, Cipher.DECRYPT_MODE));
    }

    private static BoundScalar bind(Call call, int direction) {
        return call.returnsFrom(DataType.STRING, () -> {
            RowCipher standard = cipher(call, direction, "");
            LastCompiled<RowCipher> ciphers =
                    new LastCompiled<>(name -> cipher(call, direction, new String(name, StandardCharsets.UTF_8)));
            return RowKernels.ofBytes(
                    call.name(),
                    (arguments, row) ->
                            (arguments.length > 3 ? ciphers.at(arguments[3], row) : standard).apply(arguments, row));
        });
    }

    private static RowCipher cipher(Call call, int direction, String name) {
        Matcher mode = MODE.matcher(name.isEmpty() ? "AES_128_ECB" : name.toUpperCase(Locale.ROOT));
        if (!mode.matches()) {
            throw ErrorCode.INVALID_ARGUMENT.exception("Unknown mode " + ConversionException.quote(name) + " of "
                    + call.name() + "; give one such as 'AES_256_GCM'");
        }
        return new RowCipher(direction, Integer.parseInt(mode.group(1)) / Byte.SIZE, mode.group(2));
    }

    private static final class RowCipher implements RowKernels.OfBytes {
        private final int direction;
        private final int keyBytes;
        private final String chaining;
        private @Nullable Cipher cipher;

        RowCipher(int direction, int keyBytes, String chaining) {
            this.direction = direction;
            this.keyBytes = keyBytes;
            this.chaining = chaining;
        }

        @Override
        public byte @Nullable [] apply(FlatVector[] arguments, int row) {
            if (arguments.length > 4 && !chaining.equals("GCM")) {
                throw ErrorCode.INVALID_ARGUMENT.exception("Only a GCM mode of AES takes data to authenticate");
            }
            byte[] text = VectorArrays.bytes(arguments[0], row);
            if (text.length == 0 && direction == Cipher.DECRYPT_MODE && isPadded()) {
                return null;
            }
            byte[] key = new byte[keyBytes];
            byte[] secret = VectorArrays.bytes(arguments[1], row);
            for (int i = 0; i < secret.length; i++) {
                key[i % keyBytes] ^= secret[i];
            }
            byte[] iv = IV_FILLER.getBytes(StandardCharsets.US_ASCII);
            byte[] given = optional(arguments, 2, row);
            System.arraycopy(given, 0, iv, 0, Math.min(given.length, iv.length));
            try {
                return chaining.equals("GCM")
                        ? authenticated(text, new SecretKeySpec(key, "AES"), iv, optional(arguments, 4, row))
                        : plain(text, new SecretKeySpec(key, "AES"), iv);
            } catch (BadPaddingException | IllegalBlockSizeException wrongKeyOrData) {
                return null;
            } catch (GeneralSecurityException e) {
                throw ErrorCode.NOT_SUPPORTED.exception("This JVM cannot use AES with " + chaining, e);
            }
        }

        private static byte[] optional(FlatVector[] arguments, int position, int row) {
            return position < arguments.length ? VectorArrays.bytes(arguments[position], row) : new byte[0];
        }

        private boolean isPadded() {
            return chaining.equals("ECB") || chaining.equals("CBC");
        }

        @SuppressWarnings("InsecureCryptoUsage") // The user chooses the mode.
        private byte[] plain(byte[] text, SecretKeySpec key, byte[] iv) throws GeneralSecurityException {
            if (cipher == null) {
                cipher = Cipher.getInstance("AES/" + chaining + (isPadded() ? "/PKCS5Padding" : "/NoPadding"));
            }
            cipher.init(direction, key, chaining.equals("ECB") ? null : new IvParameterSpec(iv));
            return cipher.doFinal(text);
        }

        private byte @Nullable [] authenticated(byte[] text, SecretKeySpec key, byte[] iv, byte[] extra)
                throws GeneralSecurityException {
            boolean encrypts = direction == Cipher.ENCRYPT_MODE;
            if (!encrypts && text.length < GCM_IV_BYTES + GCM_TAG_BITS / Byte.SIZE) {
                return null;
            }
            // An instance refuses to encrypt twice with one key and vector, so each row has its own.
            Cipher gcm = Cipher.getInstance("AES/GCM/NoPadding");
            gcm.init(direction, key, new GCMParameterSpec(GCM_TAG_BITS, encrypts ? iv : text, 0, GCM_IV_BYTES));
            gcm.updateAAD(extra);
            return encrypts
                    ? Bytes.concat(Arrays.copyOf(iv, GCM_IV_BYTES), gcm.doFinal(text))
                    : gcm.doFinal(text, GCM_IV_BYTES, text.length - GCM_IV_BYTES);
        }
    }
}
