package io.fencegate.common;

import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Where a store is, and how to reach it.
 *
 * @param location a URL, or the name of a folder
 * @param s3Endpoint an S3-compatible store, addressed in path style; null for AWS
 * @param timeout for each request to the store
 */
public record StoreSettings(String location, @Nullable URI s3Endpoint, Duration timeout, MemoryBudget memory) {}
