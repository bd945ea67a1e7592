package io.fencegate.storage.hdfs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fencegate.common.StoredJson;
import io.fencegate.protocol.FilePath;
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
    private static final int FORMAT = 1;
    private static final Pattern VERSION = Pattern.compile("v([0-9]{1,9})\\..*");
    private static final Pattern NAME =
            Pattern.compile("v1\\.([0-9]{1,16})\\.([\\w-]+)\\.((?:[\\w-]{4})*(?:[\\w-]{2,3})?)\\.([\\w-]+)");

    static String fenceFolder(FilePath path) {
        return shard(path) + "/" + Secrets.sha256Hex(path.value());
    }

    /** Two levels, because a folder holds about a million children at most. */
    static String shard(FilePath path) {
        String hash = Secrets.sha256Hex(path.value());
        return FilePath.RESERVED + "/fences/" + hash.substring(0, 2) + "/" + hash.substring(2, 4);
    }

    static Claim parse(FilePath path, List<Hdfs.Node> children) {
        String name = children.size() == 1 ? children.get(0).name() : "";
        Matcher version = VERSION.matcher(name);
        if (version.matches()) {
            StoredJson.requireFormat(Integer.parseInt(version.group(1)), FORMAT, "the fence of '" + path + "'");
        }
        Matcher parts = NAME.matcher(name);
        if (!parts.matches()) {
            throw StoredJson.damaged(
                    "the fence of '" + path + "' in " + fenceFolder(path), "the folder must hold exactly one claim");
        }
        String owner = new String(Base64.getUrlDecoder().decode(parts.group(3)), UTF_8);
        return new Claim(path, new Fence(Long.parseLong(parts.group(1)), parts.group(2), owner), parts.group(4));
    }

    String name() {
        String owner = Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(fence.owner().getBytes(UTF_8));
        return "v" + FORMAT + "." + fence.number() + "." + fence.lease() + "." + owner + "." + nonce;
    }

    String folder() {
        return fenceFolder(path) + "/" + name();
    }

    String child(String name) {
        return folder() + "/" + name;
    }
}
