package io.fencegate.storage;

/** The rules for {@code _fencegate/}, the folder in which a storage root keeps Fencegate's own state. */
public final class StateFolder {
    private StateFolder() {}

    /** The POSIX mode without any rights for a group or for others who cannot write, and so run no gateway. */
    public static int forWritersOnly(int mode) {
        int group = (mode & 0020) == 0 ? 0070 : 0;
        int others = (mode & 0002) == 0 ? 0007 : 0;
        return mode & ~(group | others);
    }
}
