package io.fencegate.storage.hdfs;

import io.fencegate.protocol.FilePath;
import io.fencegate.storage.Failures;
import io.fencegate.storage.Fence;
import java.util.Optional;
import java.util.function.Supplier;

/** Takes claims. A rename succeeds for exactly one of those who saw the same name, and names never repeat. */
final class Claims {
    private static final int ATTEMPTS = 16;

    private final Hdfs hdfs;
    private final Supplier<String> nonces;

    Claims(Hdfs hdfs, Supplier<String> nonces) {
        this.hdfs = hdfs;
        this.nonces = nonces;
    }

    Optional<Claim> current(FilePath path) {
        return hdfs.list(Claim.fenceFolder(path)).map(children -> Claim.parse(path, children));
    }

    /** A claim with this fence. One that has it already is left alone, so that a read disturbs no write. */
    Claim raise(FilePath path, Fence fence) {
        return take(path, fence, false);
    }

    /** A claim that nobody else knows, which revokes every earlier change, of the same token too. */
    Claim takeFresh(FilePath path, Fence fence) {
        return take(path, fence, true);
    }

    private Claim take(FilePath path, Fence fence, boolean fresh) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            Claim seen = current(path).orElse(null);
            if (seen != null) {
                seen.fence().admit(fence, path);
                if (!fresh && seen.fence().number() == fence.number()) {
                    return seen;
                }
            }
            Optional<Claim> taken = seen == null ? createFirst(path, fence) : replace(seen, fence);
            if (taken.isPresent()) {
                return taken.get();
            }
        }
        throw Failures.contended(path);
    }

    /** Empty if the claim is no longer the path's. Either way it is dead afterwards. */
    Optional<Claim> replace(Claim seen, Fence fence) {
        Claim next = new Claim(seen.path(), fence, nonces.get());
        return hdfs.rename(seen.folder(), next.folder(), false) ? Optional.of(next) : Optional.empty();
    }

    /** {@code mkdirs} is not exclusive, so the fence folder is built elsewhere and renamed into place. */
    private Optional<Claim> createFirst(FilePath path, Fence fence) {
        Claim first = new Claim(path, fence, nonces.get());
        String draft = FilePath.RESERVED + "/drafts/" + first.nonce();
        hdfs.mkdirs(draft + "/" + first.name());
        hdfs.mkdirs(Claim.shard(path));
        if (hdfs.rename(draft, Claim.fenceFolder(path), false)) {
            return Optional.of(first);
        }
        hdfs.delete(draft);
        return Optional.empty();
    }
}
