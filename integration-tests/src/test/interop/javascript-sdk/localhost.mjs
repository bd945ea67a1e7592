// Sends the names below localhost to loopback, as browsers and systemd do, but not every resolver.
import dns from "node:dns";

const lookup = dns.lookup;
dns.lookup = (name, ...rest) => lookup(name.endsWith(".localhost") ? "127.0.0.1" : name, ...rest);
