package io.fencegate.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One connection, written byte by byte, for requests that an HTTP client would not send. */
public final class RawHttp implements AutoCloseable {
    private final Socket socket = new Socket();
    private final URI server;

    public RawHttp(URI server) throws IOException {
        this.server = server;
        socket.setReceiveBufferSize(8 * 1024);
        socket.setSoTimeout(60_000);
        socket.connect(new InetSocketAddress(server.getHost(), server.getPort()), 10_000);
    }

    /** Sends a request line and headers. Each character stands for one byte. */
    public RawHttp head(String method, String target, String... headerLines) throws IOException {
        String host = Arrays.stream(headerLines).anyMatch(line -> line.startsWith("Host:"))
                ? ""
                : "Host: " + server.getAuthority() + "\r\n";
        return send(method + " " + target + " HTTP/1.1\r\n" + host
                + Arrays.stream(headerLines).map(line -> line + "\r\n").collect(Collectors.joining()) + "\r\n");
    }

    public RawHttp send(String text) throws IOException {
        return send(text.getBytes(ISO_8859_1));
    }

    public RawHttp send(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
        return this;
    }

    /** Closes this side of the connection, and leaves the other open for the answer. */
    public void stopSending() throws IOException {
        socket.shutdownOutput();
    }

    public InputStream input() throws IOException {
        return socket.getInputStream();
    }

    /** Reads a response's head, and gives its status and problem code as {@link Api.Answer#outcome} does. */
    public String outcome() throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            int next = input().read();
            if (next < 0) {
                throw new EOFException("The connection ended after: " + head);
            }
            head.append((char) next);
        }
        Matcher code = Pattern.compile("Fencegate-Problem:( \\S+)").matcher(head);
        return head.substring(9, 12) + (code.find() ? code.group(1) : "");
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
