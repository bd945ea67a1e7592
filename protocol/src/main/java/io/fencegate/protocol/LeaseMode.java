package io.fencegate.protocol;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Whom a lease lets hold its names at the same time. Only an exclusive lease may change files. */
public enum LeaseMode {
    /** Nobody. */
    EXCLUSIVE,

    /** Any number of other shared leases. */
    SHARED,

    /** Other leases on the very same name with the same number of permits, up to that number in all. */
    SEMAPHORE;

    /** The name on the wire and in stored leases, such as {@code shared}. */
    @JsonValue
    public String code() {
        return name().toLowerCase(Locale.ROOT);
    }
}
