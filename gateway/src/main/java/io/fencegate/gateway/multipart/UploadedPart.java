package io.fencegate.gateway.multipart;

import static java.util.Objects.requireNonNull;

import io.fencegate.storage.Digests;
import io.fencegate.storage.UploadArea;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One part of an upload. A part that is sent again is stored under another id, and the older one is then removed. Its name in the store is a stored
 * format: see {@code docs/formats.md}.
 *
 * @param id sorts by the time at which the part was begun
 * @param digests the parts of formats 1 and 2 have no MD5
 */
public record UploadedPart(int number, String id, Digests digests, UploadArea.Item item) {
    private static final Pattern NAME =
            Pattern.compile("([0-9]{5})\\.([0-9a-f]+)\\.(?:(\\w+)-((?:[0-9a-f]{2})+))?(?:\\.([0-9a-f]{32}))?\\.part");

    static Optional<UploadedPart> of(UploadArea.Item item) {
        return Optional.of(NAME.matcher(item.name())).filter(Matcher::matches).map(name -> {
            Digests.Checksum checksum = name.group(3) == null
                    ? null
                    : new Digests.Checksum(
                            name.group(3),
                            Base64.getEncoder().encodeToString(HexFormat.of().parseHex(name.group(4))));
            return new UploadedPart(
                    Integer.parseInt(name.group(1)), name.group(2), Digests.of(name.group(5), checksum), item);
        });
    }

    static String name(int number, String id, Digests digests) {
        Digests.Checksum checksum = digests.checksum();
        String sent = checksum == null
                ? ""
                : checksum.algorithm() + "-"
                        + HexFormat.of().formatHex(Base64.getDecoder().decode(checksum.value()));
        return prefix(number) + id + "." + sent + "." + requireNonNull(digests.md5()) + ".part";
    }

    /** What the names of all items of this part number start with. Their ids follow. */
    static String prefix(int number) {
        return String.format(Locale.ROOT, "%05d.", number);
    }

    /** Its MD5, or else what it was acknowledged with when it was stored without one. */
    public String etag() {
        return digests.s3Etag().orElse(id + "-1");
    }

    /** The number of its bytes. */
    public long size() {
        return item.size();
    }

    /** Those of the file that the parts make, whose upload has this checksum. */
    public static Digests digestsOf(List<UploadedPart> parts, Digests.@Nullable Checksum checksum) {
        List<Digests.Part> kept = parts.stream()
                .map(part -> {
                    Digests.Checksum own = part.digests.checksum();
                    return new Digests.Part(part.size(), checksum == null || own == null ? null : own.value());
                })
                .toList();
        return new Digests(
                parts.size() == 1 ? parts.get(0).digests.md5() : null,
                Digests.etagOfParts(parts.stream().map(UploadedPart::etag).toList())
                        .orElse(null),
                checksum,
                kept.size() <= Digests.MOST_PARTS ? kept : null);
    }
}
