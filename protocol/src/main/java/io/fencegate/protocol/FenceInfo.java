package io.fencegate.protocol;

/** The newest token that has touched a path, and the owner of its lease. */
public record FenceInfo(long number, String owner) {}
