package io.fencegate.storage.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.common.StoredJson;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.internal.Json;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.Fence;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The one child of a path's fence folder. Its name is the fence; whoever renames it takes away every staged change
 * inside. The name is a stored format: see {@code docs/formats.md}.
 */
record Claim(FilePath path, Fence fence, String nonce) {
    static final String FENCES = FilePath.RESERVED + "/fences";

    private static final int FORMAT = 1;
    private static final Pattern VERSION = Pattern.compile("v([0-9]{1,9})\\..*");
    private static final Pattern NAME =
            Pattern.compile("v1\\.([0-9]{1,16})\\.([\\w-]+)\\.((?:[\\w-]{4})*(?:[\\w-]{2,3})?)\\.([\\w-]+)");

    /** The attribute of a fence folder, by which the collector knows its path. This is a stored format too. */
    record Label(int format, String path) {
        static String of(FilePath path) {
            return Json.text(new Label(FORMAT, path.value()));
        }

        static FilePath pathIn(String json, String fenceFolder) {
            String what = "the attribute of " + fenceFolder;
            return FilePath.ifValid(
                            StoredJson.read(json, Label.class, FORMAT, what).path())
                    .filter(path -> fenceFolder(path).equals(fenceFolder))
                    .orElseThrow(() -> StoredJson.damaged(what, "it names another path"));
        }
    }

    static String fenceFolder(FilePath path) {
        return shard(path) + "/" + Secrets.sha256Hex(path.value());
    }

    /** Two levels, because a folder holds about a million children at most. */
    static String shard(FilePath path) {
        String hash = Secrets.sha256Hex(path.value());
        return FENCES + "/" + hash.substring(0, 2) + "/" + hash.substring(2, 4);
    }

    static Claim parse(FilePath path, List<Hdfs.Node> children) {
        Fence fence = fenceOf(children, "the fence of '" + path + "' in " + fenceFolder(path));
        String name = children.get(0).name();
        return new Claim(path, fence, name.substring(name.lastIndexOf('.') + 1));
    }

    static Fence fenceOf(List<Hdfs.Node> children, String what) {
        String name = children.size() == 1 ? children.get(0).name() : "";
        Matcher version = VERSION.matcher(name);
        if (version.matches()) {
            StoredJson.requireFormat(Integer.parseInt(version.group(1)), FORMAT, what);
        }
        Matcher parts = NAME.matcher(name);
        if (!parts.matches()) {
            throw StoredJson.damaged(what, "the folder must hold exactly one claim");
        }
        return new Fence(
                Long.parseLong(parts.group(1)),
                parts.group(2),
                new String(Base64.getUrlDecoder().decode(parts.group(3)), UTF_8));
    }

    static String name(Fence fence, String nonce) {
        String owner = Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(fence.owner().getBytes(UTF_8));
        return "v" + FORMAT + "." + fence.number() + "." + fence.lease() + "." + owner + "." + nonce;
    }

    String name() {
        return name(fence, nonce);
    }

    String folder() {
        return fenceFolder(path) + "/" + name();
    }

    String child(String name) {
        return folder() + "/" + name;
    }
}
