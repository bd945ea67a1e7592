package io.fencegate.testing;

import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** One NameNode and one DataNode for the whole JVM. */
public final class MiniHdfs {
    private static final class Shared {
        static final URI NAME_NODE = Scratch.unchecked(MiniHdfs::start);
    }

    private MiniHdfs() {}

    private static URI start() throws IOException {
        Configuration configuration = new Configuration();
        configuration.setInt("dfs.replication", 1);
        MiniDFSCluster cluster = new MiniDFSCluster.Builder(
                        configuration, Scratch.folder().toFile())
                .checkExitOnShutdown(false)
                .build();
        cluster.waitActive();
        return URI.create("hdfs://127.0.0.1:" + cluster.getNameNodePort());
    }

    public static URI nameNode() {
        return Shared.NAME_NODE;
    }
}
