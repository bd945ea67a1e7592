package io.fencegate.storage.hdfs;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** The user's Hadoop configuration, over defaults that suit a gateway. */
final class HadoopSettings {
    private HadoopSettings() {}

    static Configuration load(@Nullable String configurationFolder, Duration timeout) {
        Configuration configuration = new Configuration();
        Configuration defaults = new Configuration(false);
        // Hadoop's first back-off in close() is 400 ms, which would be most of the cost of a small write.
        defaults.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 2);
        defaults.setInt("dfs.client.block.write.locateFollowingBlock.retries", 14);
        // Hadoop's own defaults wait for minutes, or for ever.
        defaults.setLong("ipc.client.rpc-timeout.ms", timeout.toMillis());
        defaults.setLong("ipc.client.connect.timeout", timeout.toMillis());
        defaults.setLong("dfs.client.socket-timeout", timeout.toMillis());
        defaults.setLong("dfs.datanode.socket.write.timeout", timeout.toMillis());
        defaults.setInt("ipc.client.connect.max.retries", 2);
        defaults.setInt("ipc.client.connect.max.retries.on.timeouts", 1);
        defaults.setInt("dfs.client.failover.max.attempts", 6);
        // Each open upload buffers this many packets of 64 KiB on the heap.
        defaults.setInt("dfs.client.write.max-packets-in-flight", 16);
        // A reader of a replaced file should fail at once, not sleep for seconds first.
        defaults.setInt("dfs.client.retry.window.base", 50);
        configuration.addResource(defaults);
        if (configurationFolder != null) {
            for (String name : List.of("core-site.xml", "hdfs-site.xml")) {
                configuration.addResource(new org.apache.hadoop.fs.Path(
                        Path.of(configurationFolder, name).toAbsolutePath().toUri()));
            }
        }
        // Not negotiable: an Observer NameNode must not answer from before another gateway's change.
        for (String nameService : configuration.getTrimmedStrings("dfs.nameservices")) {
            configuration.setInt("dfs.client.failover.observer.auto-msync-period." + nameService, 0);
        }
        return configuration;
    }
}
