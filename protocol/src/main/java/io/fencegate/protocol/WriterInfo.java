package io.fencegate.protocol;

import java.time.Instant;

/**
 * Who made a change. It is a part of several stored formats: see {@code docs/formats.md}.
 *
 * @param key the name of the API key, which the gateway has verified
 * @param owner that of the lease, which is any text that its holder chose
 * @param number that of the token
 * @param at when the gateway began the change, by its own clock
 */
public record WriterInfo(String key, String owner, long number, Instant at) {}
