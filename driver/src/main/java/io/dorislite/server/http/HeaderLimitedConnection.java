package io.dorislite.server.http;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.MessageConstraintException;
import org.apache.hc.core5.http.ProtocolException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpServerConnection;
import org.apache.hc.core5.http.impl.io.SocketHolder;
import org.jspecify.annotations.Nullable;

/**
 * Limits the bytes of all of a request's headers together, since they are held in memory before any password is checked.
 * httpcore5 limits only the length of a line and the number of lines, whose product is megabytes for each socket.
 */
final class HeaderLimitedConnection extends DefaultBHttpServerConnection {
    private static final int MAX_HEADER_BYTES = 96 << 10;

    /** It has no limit while a body is read. */
    private long bytesLeft = Long.MAX_VALUE;

    HeaderLimitedConnection(Socket socket, Http1Config lineLimits) throws IOException {
        super("http", lineLimits);
        bind(new SocketHolder(socket) {
            @Override
            protected InputStream getInputStream(Socket bound) throws IOException {
                return new LimitedInput(bound.getInputStream());
            }
        });
    }

    @Override
    public @Nullable ClassicHttpRequest receiveRequestHeader() throws HttpException, IOException {
        bytesLeft = MAX_HEADER_BYTES;
        try {
            return super.receiveRequestHeader();
        } catch (IllegalArgumentException e) {
            // httpcore5 throws this for a negative number in the protocol's version.
            throw new ProtocolException("The request line is not valid", e);
        } finally {
            bytesLeft = Long.MAX_VALUE;
        }
    }

    private final class LimitedInput extends FilterInputStream {
        LimitedInput(InputStream in) {
            super(in);
        }

        @Override
        public int read(byte[] buffer, int start, int length) throws IOException {
            if (bytesLeft <= 0) {
                throw new MessageConstraintException("The headers are over " + MAX_HEADER_BYTES + " bytes");
            }
            int count = super.read(buffer, start, length);
            bytesLeft -= Math.max(0, count);
            return count;
        }
    }
}
