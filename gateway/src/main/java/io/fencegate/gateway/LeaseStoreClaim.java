package io.fencegate.gateway;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.common.StoredJson;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.LeaseStoreInfo;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.SharedNote;
import io.fencegate.storage.StorageRoot;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Holds all gateways of a storage root to one set of leases. With two sets, each would grant the same names. The root keeps a
 * note of its set, which is a stored format: see {@code docs/formats.md}.
 *
 * <p>A lease store that has lost its data has a new id. It is known again by its place, or by a gateway that knew the old id.
 */
public final class LeaseStoreClaim {
    private static final Pattern NOTE = Pattern.compile("v([0-9]{1,9})\\.(\\w*)\\.([\\w-]*)\\.([\\w-]*)");
    private static final Pattern VERSION = Pattern.compile("v([0-9]{1,9})\\..*");
    private static final String GIVEN_UP = "v1...";
    private static final int SHOWN_BYTES = 140;
    private static final int ATTEMPTS = 8;

    private final SharedNote note;
    private final Leases leases;
    private boolean takeOver;
    private boolean givenUp;
    private @Nullable LeaseStoreInfo lastSeen;
    private volatile boolean checked;
    private volatile @Nullable String refusal;

    /** With {@code takeOver}, its first check replaces whatever the note says. */
    public LeaseStoreClaim(SharedNote note, Leases leases, boolean takeOver) {
        this.note = note;
        this.leases = leases;
        this.takeOver = takeOver;
    }

    /** Fails with {@code store-refused} if the root belongs to other leases. It sends requests only until the first {@link #check} has worked. */
    public void require() {
        if (!checked) {
            check();
        }
        if (refusal != null) {
            throw STORE_REFUSED.because("%s", refusal);
        }
    }

    /** Whether the last check found the root with other leases. */
    public boolean isRefused() {
        return refusal != null;
    }

    /** Compares the note with the lock service, and writes it if it is free or is this gateway's own. */
    public void check() {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            // In this order, so that a note is never newer than the id that it is compared with.
            String present = note.read().orElse(null);
            LeaseStoreInfo own = leases.store();
            if (decide(present, own)) {
                return;
            }
        }
        throw UNAVAILABLE.because("Other gateways keep changing which leases the storage uses. Try again.");
    }

    /** False if the note has changed meanwhile. */
    private synchronized boolean decide(@Nullable String present, LeaseStoreInfo own) {
        if (givenUp) {
            return true;
        }
        Matcher parts = parse(requireNonNullElse(present, GIVEN_UP));
        String id = parts.group(2);
        String lastId = lastSeen == null ? null : lastSeen.id();
        boolean free = id.isEmpty()
                || takeOver
                || id.equals(lastId)
                || (!own.id().equals(lastId) && parts.group(3).equals(Secrets.digest(own.place())));
        if (free && !id.equals(own.id()) && !note.replace(present, text(own))) {
            return false;
        }
        refusal = free || id.equals(own.id())
                ? null
                : ("The storage is served with other leases (%s) than this gateway's (%s), and both would grant the same names."
                                + " To share it, use the same --locks and --namespace. To take it over, stop its other gateways, and start once with --take-over.")
                        .formatted(
                                Text.oneLine(new String(Base64.getUrlDecoder().decode(parts.group(4)), UTF_8)),
                                own.place());
        lastSeen = own;
        takeOver = false;
        checked = true;
        return true;
    }

    private static Matcher parse(String text) {
        String what = FilePath.RESERVED + "/" + StorageRoot.LEASE_STORE;
        Matcher version = VERSION.matcher(text);
        if (version.matches()) {
            StoredJson.requireFormat(Integer.parseInt(version.group(1)), 1, what);
        }
        Matcher parts = NOTE.matcher(text);
        if (!parts.matches() || parts.group(4).length() % 4 == 1) {
            throw StoredJson.damaged(what, "it names no lease store");
        }
        return parts;
    }

    private static String text(LeaseStoreInfo store) {
        byte[] place = store.place().getBytes(UTF_8);
        String shown = Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(Arrays.copyOf(place, Math.min(place.length, SHOWN_BYTES)));
        return "v1." + store.id() + "." + Secrets.digest(store.place()) + "." + shown;
    }

    /** Frees the root, for leases that end with this process. */
    public synchronized void giveUp() {
        // A check that is still under way must not claim it again.
        givenUp = true;
        if (lastSeen != null) {
            var unused = note.replace(text(lastSeen), GIVEN_UP);
        }
    }
}
