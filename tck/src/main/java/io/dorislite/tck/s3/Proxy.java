package io.dorislite.tck.s3;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLServerSocket;

/** Passes HTTP requests on to a server on loopback, one a connection. It records them, and fails those that it is told to. */
public final class Proxy implements AutoCloseable {
    private static final Pattern LENGTH = Pattern.compile("(?im)^content-length: *([0-9]+)");
    private static final Pattern CHUNKED = Pattern.compile("(?im)^transfer-encoding: *chunked");
    private static final String END_OF_LINE = "\r\n";
    private static final String END_OF_HEAD = END_OF_LINE + END_OF_LINE;

    public enum Fault {
        NONE,
        /** Closes the connection, and the server hears nothing. */
        DROP_REQUEST,
        /** The server does the work, and its reply is lost. */
        DROP_REPLY,
        SLOW_DOWN,
        /** Sends half of the reply. */
        CUT_BODY,
        /** Changes the last byte of a reply that is a range of an object. */
        FLIP_REPLY,
        /** Changes a byte of the request's body. */
        FLIP_REQUEST,
        /** Answers 200 with an error in the body, as S3 may when it completes an upload. The server hears nothing. */
        ERROR_IN_SUCCESS,
        /** Answers 409, as S3 does when another request has voided a conditional write. The server hears nothing. */
        CONFLICT,
        /** Never answers. */
        STALL
    }

    /** @param head the request line and the headers */
    public record Request(String head) {
        public String line() {
            return head.substring(0, head.indexOf('\r'));
        }

        public boolean is(String method, String part) {
            return head.startsWith(method + " ") && line().contains(part);
        }
    }

    private final int serverPort;
    private final ServerSocket listener;
    private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
    private final List<Request> requests = new CopyOnWriteArrayList<>();
    private final AtomicLong replyBytes = new AtomicLong();
    private volatile Function<Request, Fault> faults = request -> Fault.NONE;

    /** With a factory of TLS sockets, the proxy speaks HTTPS to its clients. */
    Proxy(int serverPort, ServerSocketFactory sockets) throws IOException {
        listener = sockets.createServerSocket(0, 128, InetAddress.getLoopbackAddress());
        this.serverPort = serverPort;
        start(this::accept);
    }

    private static void start(Runnable work) {
        Thread thread = new Thread(work, "s3-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    public String endpoint() {
        return (listener instanceof SSLServerSocket ? "https" : "http") + "://127.0.0.1:" + listener.getLocalPort();
    }

    /** The plan is asked about each request as it arrives, on that request's thread. */
    public void plan(Function<Request, Fault> plan) {
        faults = plan;
    }

    public void heal() {
        plan(request -> Fault.NONE);
    }

    /** Returns the requests since the last {@link #reset}. */
    public List<Request> requests() {
        return List.copyOf(requests);
    }

    /** Returns the bytes of the replies, including their headers. */
    public long replyBytes() {
        return replyBytes.get();
    }

    public void reset() {
        requests.clear();
        replyBytes.set(0);
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                clients.add(client);
                start(() -> serve(client));
            }
        } catch (IOException closed) {
            // The proxy has been closed.
        }
    }

    private void serve(Socket client) {
        try (client) {
            InputStream in = new BufferedInputStream(client.getInputStream());
            Request request = new Request(readThrough(END_OF_HEAD, in));
            byte[] body = in.readNBytes(contentLength(request.head));
            requests.add(request);
            Fault fault = faults.apply(request);
            if (fault == Fault.STALL) {
                in.transferTo(OutputStream.nullOutputStream());
            }
            byte[] reply = reply(request, body, fault);
            replyBytes.addAndGet(reply.length);
            client.getOutputStream().write(reply);
        } catch (IOException gone) {
            // The client has given up, or been killed.
        } finally {
            clients.remove(client);
        }
    }

    private byte[] reply(Request request, byte[] body, Fault fault) throws IOException {
        if (fault == Fault.FLIP_REQUEST && body.length > 0) {
            body[body.length / 2] ^= 1;
        }
        byte[] reply = switch (fault) {
            case DROP_REQUEST, STALL -> new byte[0];
            case SLOW_DOWN -> error(request, "503 Slow Down", "SlowDown");
            case CONFLICT -> error(request, "409 Conflict", "ConditionalRequestConflict");
            case ERROR_IN_SUCCESS -> error(request, "200 OK", "InternalError");
            default -> forward(request, body);
        };
        if (fault == Fault.FLIP_REPLY && request.head.toLowerCase(Locale.ROOT).contains("range: bytes=")) {
            reply[reply.length - 1] ^= 1;
        }
        return fault == Fault.DROP_REPLY
                ? new byte[0]
                : fault == Fault.CUT_BODY ? Arrays.copyOf(reply, reply.length / 2) : reply;
    }

    private static byte[] error(Request request, String status, String code) {
        String body = "<Error><Code>" + code + "</Code><Message>Planted by the proxy</Message></Error>";
        return ("HTTP/1.1 " + status + "\r\nConnection: close\r\nContent-Length: " + body.length() + "\r\n\r\n"
                        + (request.is("HEAD", "") ? "" : body))
                .getBytes(StandardCharsets.ISO_8859_1);
    }

    /** Forwards a request. Its Host header is left unchanged, because the signature covers it. */
    private byte[] forward(Request request, byte[] body) throws IOException {
        try (Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            server.setTcpNoDelay(true);
            server.getOutputStream()
                    .write(request.head
                            .replaceFirst("\r\n", "\r\nConnection: close\r\n")
                            .getBytes(StandardCharsets.ISO_8859_1));
            server.getOutputStream().write(body);
            return readReply(request, new BufferedInputStream(server.getInputStream()));
        }
    }

    /** Goes by the reply's own framing, as SeaweedFS may hold the connection open for many seconds after it. */
    private static byte[] readReply(Request request, InputStream in) throws IOException {
        String head = readThrough(END_OF_HEAD, in);
        ByteArrayOutputStream reply = new ByteArrayOutputStream();
        reply.write(head.getBytes(StandardCharsets.ISO_8859_1));
        if (request.is("HEAD", "")) {
            return reply.toByteArray();
        }
        reply.write(in.readNBytes(contentLength(head)));
        for (boolean more = CHUNKED.matcher(head).find(); more; ) {
            String line = readThrough(END_OF_LINE, in);
            int length = Integer.parseInt(line.strip(), 16);
            reply.write(line.getBytes(StandardCharsets.ISO_8859_1));
            reply.write(in.readNBytes(length + END_OF_LINE.length()));
            more = length > 0;
        }
        return reply.toByteArray();
    }

    private static int contentLength(String head) {
        Matcher length = LENGTH.matcher(head);
        return length.find() ? Integer.parseInt(length.group(1)) : 0;
    }

    private static String readThrough(String end, InputStream in) throws IOException {
        StringBuilder text = new StringBuilder();
        while (text.indexOf(end, text.length() - end.length()) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException();
            }
            text.append((char) next);
        }
        return text.toString();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket client : clients) {
            client.close();
        }
    }
}
