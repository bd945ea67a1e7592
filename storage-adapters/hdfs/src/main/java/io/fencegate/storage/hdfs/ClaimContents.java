package io.fencegate.storage.hdfs;

import io.fencegate.common.StoredJson;
import io.fencegate.protocol.StoreRefusedException;
import io.fencegate.protocol.internal.Json;
import io.fencegate.storage.ChangeLog;
import io.fencegate.storage.EditKeys;
import io.fencegate.storage.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What lies inside a claim: leftovers of revoked changes, and the path's edit keys. The claim's own attribute is the path's history.
 *
 * <p>An edit saves the new keys under its write id before it commits. They count if the file carries that id. The
 * next change settles that before it touches the file.
 */
record ClaimContents(Hdfs hdfs, Claim claim, List<Hdfs.Node> children) {
    static final String KEYS = "keys";
    static final String STAGED = "staged.";
    static final String PLACEHOLDER = "deleted";

    /** A stored format: see {@code docs/formats.md}. */
    record KeyFile(int format, EditKeys editKeys) {
        static final int FORMAT = 2;
    }

    /** The attribute of a claim, which goes along when that is renamed. This is a stored format too. */
    record Label(int format, ChangeLog history) {
        static final int FORMAT = 1;
    }

    /** Empty if the claim is no longer the path's. */
    static Optional<ClaimContents> of(Hdfs hdfs, Claim claim) {
        return hdfs.list(claim.folder()).map(children -> new ClaimContents(hdfs, claim, children));
    }

    private Optional<Hdfs.Node> keysInForce(@Nullable HdfsFile current) {
        HdfsFile.Metadata metadata = current == null ? null : current.metadata();
        Optional<Hdfs.Node> committed = metadata == null
                ? Optional.empty()
                : named(KEYS + "." + metadata.stamp().writeId());
        return committed.or(() -> named(KEYS));
    }

    private Optional<Hdfs.Node> named(String name) {
        return children.stream().filter(child -> child.name().equals(name)).findFirst();
    }

    /** Whether a change has left anything that {@link #clear} would delete. */
    boolean hasLeftovers(@Nullable HdfsFile current) {
        String inForce = keysInForce(current).map(Hdfs.Node::name).orElse(KEYS);
        return children.stream()
                .anyMatch(child -> !child.name().equals(KEYS) && !child.name().equals(inForce));
    }

    boolean hasKeys(@Nullable HdfsFile current) {
        return keysInForce(current).isPresent();
    }

    EditKeys editKeys(@Nullable HdfsFile current) {
        return keysInForce(current).map(this::read).orElse(EditKeys.NONE);
    }

    private EditKeys read(Hdfs.Node keyFile) {
        try (InputStream json = hdfs.open(claim.child(keyFile.name()), keyFile, 0)
                .orElseThrow(() -> Failures.contended(claim.path()))) {
            String what = "the edit keys of '" + claim.path() + "' in " + claim.child(keyFile.name());
            return StoredJson.read(json.readAllBytes(), KeyFile.class, KeyFile.FORMAT, what)
                    .editKeys();
        } catch (IOException e) {
            throw HdfsErrors.of(e);
        }
    }

    /** Keeps the keys in force and deletes the rest. Every call names the claim, so none works once it is lost. */
    void clear(@Nullable HdfsFile current) {
        String inForce = keysInForce(current).map(Hdfs.Node::name).orElse(KEYS);
        for (Hdfs.Node child : children) {
            if (child.name().equals(KEYS)) {
                continue;
            }
            if (!child.name().equals(inForce)) {
                hdfs.delete(claim.child(child.name()));
            } else if (!hdfs.rename(claim.child(inForce), claim.child(KEYS), true)) {
                throw Failures.contended(claim.path());
            }
        }
    }

    void stageKeys(String writeId, EditKeys keys) {
        hdfs.create(claim.child(KEYS + "." + writeId), Json.bytes(new KeyFile(KeyFile.FORMAT, keys)));
    }

    /** A change has not applied if its write is still staged, or its delete's placeholder still stands beside the file. */
    ChangeLog log(boolean fileExists) {
        String what = "the history of '" + claim.path() + "' in the attribute of " + claim.folder();
        ChangeLog log = hdfs.metadata(claim.folder())
                .map(json ->
                        StoredJson.read(json, Label.class, Label.FORMAT, what).history())
                .orElse(ChangeLog.EMPTY);
        ChangeLog.Entry pending = log.pending();
        return pending != null
                        && (pending.isDelete()
                                ? fileExists && named(PLACEHOLDER).isPresent()
                                : named(STAGED + pending.file()).isPresent())
                ? log.withoutPending()
                : log;
    }

    /** Does nothing once the claim is lost. A cluster that allows only small attributes keeps a shorter history. */
    void save(ChangeLog log) {
        try {
            hdfs.label(claim.folder(), Json.text(new Label(Label.FORMAT, log)));
        } catch (StoreRefusedException refused) {
            int entries = log.entries().size();
            if (entries == 0 || !refused.getMessage().contains("XAttr is too big")) {
                throw refused;
            }
            save(new ChangeLog(log.entries().subList((entries + 1) / 2, entries), log.pending()));
        }
    }
}
