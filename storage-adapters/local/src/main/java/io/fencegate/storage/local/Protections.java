package io.fencegate.storage.local;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import io.fencegate.storage.StateFolder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the file system itself knows of a file, as a staged file must be given it. A file gets these from the folder
 * where it is created, and a rename keeps them. Null stands for what the process gives any new file.
 */
record Protections(
        @Nullable Integer owner,
        @Nullable Integer group,
        @Nullable Integer mode,
        Map<String, ByteBuffer> extendedAttributes) {
    private static final Protections NONE = new Protections(null, null, null, Map.of());
    private static final String ACL = "system.posix_acl_access";
    private static final String DEFAULT_ACL = "system.posix_acl_default";
    private static final int SETGID = 02000;

    /** Capabilities and content signatures are left out, like the setuid bit: they vouch for the old bytes only. */
    private static final Pattern KEPT = Pattern.compile("(?!security\\.(capability|ima|evm)$).+");

    /** Makes the staging folder private, and keeps it from handing down a group or an ACL of its own. */
    static void prepareStaging(Path staging) throws IOException {
        if (isUnix(staging)) {
            ExtendedAttributes.remove(staging, DEFAULT_ACL);
            Files.setAttribute(staging, "unix:mode", 0700);
            Path state = Disk.parent(staging);
            int mode = number(state, "mode") & 07777;
            if (mode != StateFolder.forWritersOnly(mode)) {
                Files.setAttribute(state, "unix:mode", StateFolder.forWritersOnly(mode));
            }
        }
    }

    /** Those of an existing file. */
    static Protections ofFile(Path file) throws IOException {
        return isUnix(file)
                ? new Protections(
                        number(file, "uid"),
                        number(file, "gid"),
                        number(file, "mode") & 0777,
                        ExtendedAttributes.read(file, KEPT))
                : NONE;
    }

    /** Those that a direct create gives a file in this folder, or in new folders below it. */
    static Protections ofNewFile(Path folder) throws IOException {
        if (!isUnix(folder)) {
            return NONE;
        }
        ByteBuffer acl =
                ExtendedAttributes.read(folder, Pattern.compile(DEFAULT_ACL)).get(DEFAULT_ACL);
        return new Protections(
                null,
                (number(folder, "mode") & SETGID) != 0 ? number(folder, "gid") : null,
                null,
                acl == null ? Map.of() : Map.of(ACL, acl));
    }

    void applyTo(Path staged) throws IOException {
        if (equals(NONE)) {
            return;
        }
        Map<String, ByteBuffer> present = ExtendedAttributes.read(staged, KEPT);
        // The ACL comes last, because it can take away the write permission that setting the others needs.
        for (String name : extendedAttributes.keySet().stream()
                .sorted(Comparator.comparing(ACL::equals))
                .toList()) {
            ByteBuffer value = requireNonNull(extendedAttributes.get(name));
            if (!value.equals(present.get(name))) {
                ExtendedAttributes.set(staged, name, value);
            }
        }
        // An inherited ACL is cut down to the mode that a create asks for, which has no execute bits.
        Files.setAttribute(staged, "unix:mode", mode != null ? mode : number(staged, "mode") & 0666);
        if (group != null && group != number(staged, "gid")) {
            setGroup(staged, group);
        }
        if (owner != null && owner != number(staged, "uid")) {
            try {
                Files.setAttribute(staged, "unix:uid", owner);
            } catch (FileSystemException onlyRootMay) {
                // The file then belongs to the gateway's user.
            }
        }
    }

    private static void setGroup(Path staged, int group) throws IOException {
        try {
            Files.setAttribute(staged, "unix:gid", group);
        } catch (FileSystemException e) {
            throw STORE_REFUSED
                    .because(
                            "The file must belong to group %d, and the gateway's user cannot give it that: %s. Add the user to the group.",
                            group, e.getReason())
                    .causedBy(e);
        }
    }

    private static boolean isUnix(Path file) {
        return file.getFileSystem().supportedFileAttributeViews().contains("unix");
    }

    private static int number(Path file, String attribute) throws IOException {
        return (Integer) Files.getAttribute(file, "unix:" + attribute, NOFOLLOW_LINKS);
    }
}
