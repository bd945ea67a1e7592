package io.fencegate.protocol;

import com.fasterxml.jackson.annotation.JsonValue;

/** The standard headers that are stored with a file. */
public enum ContentHeader {
    TYPE("Content-Type", "type"),
    ENCODING("Content-Encoding", "encoding"),
    CACHE_CONTROL("Cache-Control", "cacheControl"),
    DISPOSITION("Content-Disposition", "disposition"),
    LANGUAGE("Content-Language", "language");

    /** The Content-Type of a file that was stored without one. */
    public static final String DEFAULT_TYPE = "application/octet-stream";

    /** The Cache-Control of every answer but that with a file which has its own. */
    public static final String DEFAULT_CACHE_CONTROL = "private, no-cache";

    private final String headerName;
    private final String storedName;

    ContentHeader(String headerName, String storedName) {
        this.headerName = headerName;
        this.storedName = storedName;
    }

    /** The name in HTTP. */
    public String headerName() {
        return headerName;
    }

    /** The header's key in stored JSON. */
    @JsonValue
    public String storedName() {
        return storedName;
    }
}
