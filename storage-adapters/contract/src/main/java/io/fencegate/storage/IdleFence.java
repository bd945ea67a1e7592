package io.fencegate.storage;

import io.fencegate.protocol.FilePath;
import org.jspecify.annotations.Nullable;

/**
 * A fence that no token has raised for a long time.
 *
 * @param path null for a fence on HDFS that was made before fences named their paths
 */
public record IdleFence(@Nullable FilePath path, long number) {}
