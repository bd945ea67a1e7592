package io.fencegate.storage.hdfs;

import io.fencegate.protocol.FilePath;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.explore.Port;
import io.fencegate.storage.explore.Subject;
import io.fencegate.storage.hdfs.FakeHdfs.Tree;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The real HDFS adapter on a fake NameNode. */
public record HdfsSubject(BiFunction<Port<Tree>, Supplier<String>, FakeHdfs> client) implements Subject<Tree> {
    public static final HdfsSubject REAL = new HdfsSubject(FakeHdfs::new);

    /** Its collector sees its claim in place, and so looks at the file and the edit keys without having revoked anything. */
    public static final HdfsSubject COLLECTING_WITHOUT_A_FRESH_CLAIM =
            new HdfsSubject((port, ids) -> new FakeHdfs(port, ids) {
                private final Map<String, String> unmoved = new HashMap<>();

                @Override
                public boolean rename(String source, String target, boolean overwrite) {
                    if (port.operation().endsWith("@0")
                            && target.startsWith(Claim.FENCES)
                            && source.startsWith(Claim.FENCES)) {
                        unmoved.put(target, source);
                        return true;
                    }
                    return super.rename(unmoved.getOrDefault(source, source), target, overwrite);
                }

                @Override
                public Optional<List<Node>> list(String folder) {
                    return super.list(unmoved.getOrDefault(folder, folder));
                }
            });

    private static final Pattern RECEIPT = Pattern.compile("\"receipt\":\"([^\"]*)\"");

    @Override
    public Tree empty() {
        return Tree.EMPTY;
    }

    @Override
    public FileStore store(Port<Tree> port, Supplier<String> ids) {
        return new HdfsStore(client.apply(port, ids), ids, false, 0);
    }

    @Override
    public String version(Tree tree, FilePath path) {
        FakeHdfs.Inode file = tree.inodes().get(path.value());
        return file == null
                ? ABSENT + tree.deletedBy().getOrDefault(path.value(), "nobody@0")
                : RECEIPT.matcher(file.metadata())
                        .results()
                        .findFirst()
                        .orElseThrow()
                        .group(1);
    }

    @Override
    public String toString() {
        return "HDFS";
    }
}
