package io.fencegate.protocol;

import java.util.ArrayList;
import java.util.List;

/** What a lease holds: a file's path, or a folder (a path and a final {@code /}) with everything below it. */
public record LockName(String value) {
    public LockName {
        var unused = new FilePath(value.endsWith("/") ? value.substring(0, value.length() - 1) : value);
    }

    public static LockName of(FilePath path) {
        return new LockName(path.value());
    }

    public boolean isFolder() {
        return value.endsWith("/");
    }

    /** Whether holding this name holds the other one too. */
    public boolean covers(LockName other) {
        return isFolder() ? other.value.startsWith(value) : other.value.equals(value);
    }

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
