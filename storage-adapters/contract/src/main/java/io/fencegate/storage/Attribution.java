package io.fencegate.storage;

import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.WriterInfo;
import java.util.List;

/**
 * What the gateway says about a change, for its {@link Stamp} and the path's {@link ChangeLog}.
 *
 * @param otherKeys the further API keys whose edits share the commit
 */
public record Attribution(ChangeType type, WriterInfo writer, List<String> otherKeys) {}
