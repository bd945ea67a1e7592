package io.fencegate.testing;

import java.io.IOException;
import java.net.URI;
import java.security.NoSuchAlgorithmException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** One NameNode and one DataNode for the whole JVM. */
public final class MiniHdfs {
    public static final String ERASURE_CODING = "XOR-2-1-1024k";
    public static final String ZONE_KEY = "zone-key";

    private static final class Shared {
        static final URI NAME_NODE = Scratch.unchecked(() -> start(1));
    }

    private MiniHdfs() {}

    private static final class Larger {
        static final URI NAME_NODE = Scratch.unchecked(() -> start(3));
    }

    private static URI start(int dataNodes) throws IOException, NoSuchAlgorithmException {
        Configuration configuration = new Configuration();
        configuration.setInt("dfs.replication", 1);
        configuration.setBoolean("dfs.namenode.redundancy.considerLoad", false);
        if (dataNodes > 1) {
            configuration.setInt("dfs.ls.limit", 5);
            configuration.set(
                    "hadoop.security.key.provider.path",
                    "jceks://file" + Scratch.folder().resolve("keys.jks"));
        }
        MiniDFSCluster cluster = new MiniDFSCluster.Builder(
                        configuration, Scratch.folder().toFile())
                .numDataNodes(dataNodes)
                .checkExitOnShutdown(false)
                .build();
        cluster.waitActive();
        if (dataNodes > 1) {
            KeyProvider keys = cluster.getNamesystem().getProvider();
            keys.createKey(ZONE_KEY, KeyProvider.options(configuration));
            keys.flush();
            cluster.getFileSystem().enableErasureCodingPolicy(ERASURE_CODING);
        }
        return URI.create("hdfs://127.0.0.1:" + cluster.getNameNodePort());
    }

    /** A second cluster, with three DataNodes, {@link #ERASURE_CODING},  a key for encryption zones, and listings in pages of five. */
    public static URI largerCluster() {
        return Larger.NAME_NODE;
    }

    public static URI nameNode() {
        return Shared.NAME_NODE;
    }
}
