package io.fencegate.storage.hdfs;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static io.fencegate.storage.hdfs.HdfsErrors.ifPresent;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.fencegate.common.MemoryBudget;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.internal.Urls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.client.HdfsDataInputStream;
import org.apache.hadoop.hdfs.protocol.DirectoryListing;
import org.apache.hadoop.hdfs.protocol.ErasureCodingPolicy;
import org.apache.hadoop.hdfs.protocol.HdfsConstants;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;
import org.apache.hadoop.security.UserGroupInformation;

/** {@link Hdfs} on the Hadoop client. */
record HadoopHdfs(DistributedFileSystem fs, String root, MemoryBudget memory, Duration timeout) implements Hdfs {
    private static final Pattern LOCATION = Pattern.compile("(hdfs://[^/]*)(/.*?)?/*");
    static final String ATTRIBUTE = "user.fencegate";

    /** The packets that an upload may have in flight. See {@link HadoopSettings}. */
    private static final int PACKET_BYTES = 16 * 64 * 1024;

    /** A quota counts the folder itself, and its one child. */
    private static final int SEAL_QUOTA = 2;

    static HadoopHdfs connect(String location, Duration timeout, MemoryBudget memory) {
        Matcher parts = LOCATION.matcher(location);
        if (!parts.matches()) {
            throw new SetupException("An HDFS location has the form hdfs://namenode/path.");
        }
        DistributedFileSystem fs = new DistributedFileSystem();
        String root = requireNonNullElse(parts.group(2), "");
        HadoopHdfs hdfs = new HadoopHdfs(fs, root.equals("/") ? "" : root, memory, timeout);
        try {
            Configuration configuration = HadoopSettings.load(System.getenv("HADOOP_CONF_DIR"), timeout);
            UserGroupInformation.setConfiguration(configuration);
            URI nameNode = URI.create(parts.group(1) + "/");
            Urls.faultInHost(nameNode).ifPresent(fault -> {
                throw new IllegalArgumentException(fault);
            });
            fs.initialize(
                    nameNode.getAuthority() == null ? DistributedFileSystem.getDefaultUri(configuration) : nameNode,
                    configuration);
            return hdfs;
        } catch (IOException | RuntimeException e) {
            throw new SetupException("Cannot use " + location, e);
        }
    }

    /** How many folders there are above the storage root. */
    int depth() {
        return absolute("").depth();
    }

    private Path absolute(String path) {
        return new Path(null, null, root + "/" + path);
    }

    @Override
    public Optional<Node> status(String path) {
        return ifPresent(() -> node(
                (HdfsFileStatus) fs.getFileStatus(absolute(path)),
                absolute(path).getName()));
    }

    private static Node node(HdfsFileStatus status, String name) {
        FileStatus flags = (FileStatus) status;
        short permission = status.getPermission().toShort();
        var access = new Access(permission, status.getOwner(), status.getGroup(), flags.hasAcl(), flags.isEncrypted());
        var layout = new Layout(
                status.getReplication(),
                status.getBlockSize(),
                status.getErasureCodingPolicy(),
                status.getStoragePolicy());
        Instant modified = Instant.ofEpochMilli(status.getModificationTime());
        return new Node(name, status.getFileId(), status.isDirectory(), status.getLen(), modified, access, layout);
    }

    @Override
    public Optional<List<Node>> list(String folder) {
        return page(folder, HdfsFileStatus.EMPTY_NAME).map(HadoopHdfs::nodes);
    }

    @Override
    public Page children(String folder, String after) {
        return page(folder, after.getBytes(UTF_8))
                .map(page -> new Page(nodes(page), page.hasMore()))
                .orElse(new Page(List.of(), false));
    }

    private Optional<DirectoryListing> page(String folder, byte[] after) {
        return ifPresent(() -> fs.getClient().listPaths(absolute(folder).toUri().getPath(), after));
    }

    /** The listing of a file is that file, under an empty name. */
    private static List<Node> nodes(DirectoryListing page) {
        return Arrays.stream(page.getPartialListing())
                .filter(status -> !status.isEmptyLocalName() && !status.isSymlink())
                .map(status -> node(status, status.getLocalName()))
                .toList();
    }

    @Override
    public boolean mkdirs(String folder) {
        return ifPresent(() -> fs.mkdirs(absolute(folder))).orElse(false);
    }

    @Override
    public boolean rename(String source, String target, boolean overwrite) {
        return ifPresent(() -> {
                    fs.rename(
                            absolute(source),
                            absolute(target),
                            overwrite ? Options.Rename.OVERWRITE : Options.Rename.NONE);
                    return true;
                })
                .isPresent();
    }

    @Override
    public Protections protections(String path, Node node) {
        return ifPresent(() -> node.folder()
                        ? Protections.ofNewFile(fs, absolute(path), node)
                        : Protections.ofFile(fs, absolute(path), node))
                .orElseThrow(
                        () -> UNAVAILABLE.because("'%s' has just been removed. Nothing was written. Try again.", path));
    }

    @Override
    public Node create(String path, InputStream content, Protections protections, Function<Node, String> metadata) {
        try (MemoryBudget.Reservation buffers = stripes(protections.layout())) {
            buffers.use(
                    content instanceof ByteArrayInputStream whole
                            ? Math.min(whole.available(), PACKET_BYTES)
                            : PACKET_BYTES,
                    timeout);
            Function<HdfsFileStatus, Node> asNode =
                    status -> node(status, absolute(path).getName());
            return asNode.apply(
                    new ProtectedFile(fs, absolute(path), protections).write(content, asNode.andThen(metadata)));
        } catch (IOException e) {
            throw HdfsErrors.of(e);
        }
    }

    @Override
    public void create(String path, byte[] content) {
        try (FSDataOutputStream out = fs.createFile(absolute(path))
                .overwrite(false)
                .syncBlock()
                .replicate()
                .build()) {
            out.write(content);
        } catch (IOException e) {
            throw HdfsErrors.of(e);
        }
    }

    @Override
    public Optional<String> metadata(String path) {
        return ifPresent(() -> fs.getXAttrs(absolute(path)).get(ATTRIBUTE)).map(bytes -> new String(bytes, UTF_8));
    }

    @Override
    public Optional<InputStream> open(String path, Node file, long offset) {
        BooleanSupplier stillInPlace =
                () -> status(path).filter(now -> now.id() == file.id()).isPresent();
        try {
            return Optional.of(
                    offset == file.size() ? InputStream.nullInputStream() : started(path, offset, file, stillInPlace));
        } catch (IOException e) {
            if (stillInPlace.getAsBoolean()) {
                throw HdfsErrors.of(e);
            }
            return Optional.empty();
        }
    }

    /** Reads the first byte, so that a file of one block can no longer break off once it is open. */
    private InputStream started(String path, long offset, Node file, BooleanSupplier stillInPlace) throws IOException {
        MemoryBudget.Reservation heap = stripes(file.layout());
        InputStream opened = InputStream.nullInputStream();
        try {
            HdfsDataInputStream content = (HdfsDataInputStream) fs.open(absolute(path));
            opened = content;
            content.seek(offset);
            PushbackInputStream stream =
                    new PushbackInputStream(new OneVersionStream(content, file.size() - offset, stillInPlace, heap));
            stream.unread(stream.read());
            return stream;
        } catch (IOException | RuntimeException e) {
            heap.close();
            opened.close();
            throw e;
        }
    }

    /** With erasure coding, the client buffers a whole stripe, and as much again on its way to the DataNodes. */
    private MemoryBudget.Reservation stripes(Layout layout) {
        MemoryBudget.Reservation heap = memory.open();
        ErasureCodingPolicy coding = layout.erasureCoding();
        if (coding != null) {
            heap.use(2L * coding.getCellSize() * (coding.getNumDataUnits() + coding.getNumParityUnits()), timeout);
        }
        return heap;
    }

    @Override
    public void delete(String path) {
        ifPresent(() -> fs.delete(absolute(path), true));
    }

    @Override
    public void deleteIfEmpty(String folder) {
        ifPresent(() -> fs.delete(absolute(folder), false));
    }

    @Override
    public void label(String folder, String metadata) {
        ifPresent(() -> {
            fs.setXAttr(absolute(folder), ATTRIBUTE, metadata.getBytes(UTF_8));
            return true;
        });
    }

    @Override
    public void seal(String folder) {
        setPermission(folder, SEALED);
        try {
            // A quota binds everyone, whatever an authorizer says. On most clusters only a superuser may set one.
            HdfsErrors.ifAllowed(() -> fs.setQuota(absolute(folder), SEAL_QUOTA, HdfsConstants.QUOTA_DONT_SET));
        } catch (IOException e) {
            throw HdfsErrors.of(e);
        }
    }

    @Override
    public boolean isClosed(String folder) {
        return ifPresent(() -> !HdfsErrors.ifAllowed(() -> fs.access(absolute(folder), FsAction.WRITE))
                        || fs.getQuotaUsage(absolute(folder)).getQuota() == SEAL_QUOTA)
                .orElse(false);
    }

    @Override
    public void setPermission(String folder, short permission) {
        ifPresent(() -> {
            fs.setPermission(absolute(folder), new FsPermission(permission));
            return true;
        });
    }

    @Override
    public void close() {
        try {
            fs.close();
        } catch (IOException e) {
            throw HdfsErrors.of(e);
        }
    }
}
