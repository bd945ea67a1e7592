package io.fencegate.locks.redis;

import java.io.IOException;
import java.net.Socket;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisSocketFactory;
import redis.clients.jedis.exceptions.JedisConnectionException;

/**
 * Opens connections to one Redis node. With TLS, its certificate must be for its own address or for a host in the URL:
 * a cluster may announce its nodes by IP address, while their certificate names the cluster.
 *
 * @param tls null for plain connections
 */
record RedisSockets(
        HostAndPort node,
        List<HostAndPort> urlHosts,
        @Nullable SSLSocketFactory tls,
        int timeoutMillis) implements JedisSocketFactory {
    @Override
    public Socket createSocket() {
        if (tls == null) {
            return plain();
        }
        Iterator<String> names = Stream.concat(Stream.of(node), urlHosts.stream())
                .map(HostAndPort::getHost)
                .distinct()
                .iterator();
        while (true) {
            try {
                return secured(tls, names.next());
            } catch (IOException e) {
                if (!(e instanceof SSLHandshakeException) || !names.hasNext()) {
                    throw new JedisConnectionException(e);
                }
            }
        }
    }

    private Socket plain() {
        return new DefaultJedisSocketFactory(
                        node,
                        DefaultJedisClientConfig.builder()
                                .timeoutMillis(timeoutMillis)
                                .build())
                .createSocket();
    }

    private Socket secured(SSLSocketFactory factory, String certifiedName) throws IOException {
        Socket plain = plain();
        try {
            SSLSocket socket = (SSLSocket) factory.createSocket(plain, certifiedName, node.getPort(), true);
            SSLParameters verifyHost = socket.getSSLParameters();
            verifyHost.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(verifyHost);
            socket.startHandshake();
            return socket;
        } catch (IOException e) {
            plain.close();
            throw e;
        }
    }
}
