package io.fencegate.protocol;

import java.util.ArrayList;
import java.util.List;

/** What a lease holds: a file's path, or a folder (a path and a final {@code /}) with everything below it. */
public record LockName(String value) {
    /**
     * Checks the name.
     *
     * @throws RefusedException with {@code bad-path}, unless it is a valid {@link FilePath}, with or without a final
     *     slash
     */
    public LockName {
        var unused = new FilePath(value.endsWith("/") ? value.substring(0, value.length() - 1) : value);
    }

    /** The name that holds just this file. */
    public static LockName of(FilePath path) {
        return new LockName(path.value());
    }

    /** Whether it ends in a slash, and so holds everything below it. */
    public boolean isFolder() {
        return value.endsWith("/");
    }

    /** Whether holding this name holds the other one too. */
    public boolean covers(LockName other) {
        return isFolder() ? other.value.startsWith(value) : other.value.equals(value);
    }

    /** Whether one of the two names covers the other. */
    public boolean conflictsWith(LockName other) {
        return covers(other) || other.covers(this);
    }

    /** Every name that covers this one: the folders above it, outermost first, and then itself. */
    public List<String> coveringNames() {
        List<String> names = new ArrayList<>();
        for (int slash = value.indexOf('/');
                slash >= 0 && slash < value.length() - 1;
                slash = value.indexOf('/', slash + 1)) {
            names.add(value.substring(0, slash + 1));
        }
        names.add(value);
        return names;
    }

    @Override
    public String toString() {
        return value;
    }
}
