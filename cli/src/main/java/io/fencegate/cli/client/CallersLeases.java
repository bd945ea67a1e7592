package io.fencegate.cli.client;

import io.fencegate.client.Fencegate;
import io.fencegate.client.FencegateException;
import io.fencegate.client.Lease;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.LockName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The leases of the {@code run} commands around this one. Each path is worked on under the one that covers it. */
final class CallersLeases {
    private static final String TOKEN = "FENCEGATE_TOKEN";
    private static final String OUTER_TOKENS = "FENCEGATE_OUTER_TOKENS";

    private final List<Lease> innermostFirst;
    private final Map<Lease, List<String>> names = new ConcurrentHashMap<>();

    CallersLeases(Fencegate fencegate) {
        innermostFirst = tokens().stream().map(fencegate::borrow).toList();
    }

    /** A script that unsets the token means to work without any. */
    private static List<String> tokens() {
        String outer = Connection.variable(OUTER_TOKENS).orElse("");
        return Connection.variable(TOKEN)
                .map(token -> List.of((token + " " + outer).strip().split(" ", -1)))
                .orElse(List.of());
    }

    /** The variables for a command that runs under this lease, inside the present ones. */
    static Map<String, String> environmentFor(Lease lease) {
        String number = Long.toString(lease.number());
        return Map.of(TOKEN, lease.token(), "FENCEGATE_TOKEN_NUMBER", number, OUTER_TOKENS, String.join(" ", tokens()));
    }

    /** Empty outside a {@code run}. If no lease covers the name, gives the innermost, which the gateway then refuses. */
    Optional<Lease> covering(String name) {
        return innermostFirst.stream()
                .filter(lease -> innermostFirst.size() > 1
                        && names.computeIfAbsent(lease, Lease::verify).stream()
                                .anyMatch(held -> held.equals(name) || (held.endsWith("/") && name.startsWith(held))))
                .findFirst()
                .or(() -> innermostFirst.stream().findFirst());
    }

    /** Each of the names that one of the leases holds now, with the innermost such lease. */
    Map<String, Lease> holdersOf(List<String> wanted) {
        Map<String, Lease> holders = new HashMap<>();
        for (Lease lease : innermostFirst) {
            List<LockName> held = liveNames(lease);
            wanted.stream()
                    .filter(name -> held.stream().anyMatch(own -> own.covers(new LockName(name))))
                    .forEach(name -> holders.putIfAbsent(name, lease));
        }
        return holders;
    }

    /** A token may have outlived its {@code run}, or belong to another server. It then holds nothing, which needs no warning. */
    private static List<LockName> liveNames(Lease lease) {
        lease.onLost(reason -> {});
        try {
            return lease.verify().stream().map(LockName::new).toList();
        } catch (FencegateException e) {
            return List.of();
        }
    }

    /** A listing, which is fenced inside a {@code run}. */
    Stream<FileListing> listPages(Fencegate fencegate, String prefix) {
        return innermostFirst.isEmpty()
                ? fencegate.listPages(prefix)
                : covering(prefix).orElseThrow().listPages(prefix);
    }
}
