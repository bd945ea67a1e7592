package io.fencegate.storage.hdfs;

import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.SetupException;
import io.fencegate.protocol.Text;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;
import org.apache.hadoop.fs.permission.AclUtil;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.DirectoryListing;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/** {@link Hdfs} on the Hadoop client. */
final class HadoopHdfs implements Hdfs {
    private static final Pattern LOCATION = Pattern.compile("(hdfs://[^/]*)(/.*?)?/*");
    private static final String ATTRIBUTE = "user.fencegate";
    private static final int OWNER_WRITE = 0b010_000_000;
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final int ATTRIBUTES_KEPT = 4096;

    /** A file's attribute is set before the file is put in place, and never changes. */
    private final Cache<Node, String> attributes = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(ATTRIBUTES_KEPT)
            .build();

    private final DistributedFileSystem fs;
    private final String root;

    private HadoopHdfs(DistributedFileSystem fs, String root) {
        this.fs = fs;
        this.root = root;
    }

    static HadoopHdfs connect(String location, Duration timeout) {
        Matcher parts = LOCATION.matcher(location);
        if (!parts.matches()) {
            throw new SetupException("An HDFS location has the form hdfs://namenode/path.");
        }
        DistributedFileSystem fs = new DistributedFileSystem();
        String root = requireNonNullElse(parts.group(2), "");
        HadoopHdfs hdfs = new HadoopHdfs(fs, root.equals("/") ? "" : root);
        try {
            Configuration configuration = HadoopSettings.load(System.getenv("HADOOP_CONF_DIR"), timeout);
            UserGroupInformation.setConfiguration(configuration);
            URI nameNode = URI.create(parts.group(1) + "/");
            fs.initialize(
                    nameNode.getAuthority() == null ? DistributedFileSystem.getDefaultUri(configuration) : nameNode,
                    configuration);
            return hdfs;
        } catch (IOException | RuntimeException e) {
            throw new SetupException("Cannot use " + location, e);
        }
    }

    private Path absolute(String path) {
        return new Path(null, null, root + "/" + path);
    }

    private static Path byId(long id) {
        return new Path("/.reserved/.inodes/" + id);
    }

    @Override
    public Optional<Node> status(String path) {
        return ifPresent(() -> node(
                (HdfsFileStatus) fs.getFileStatus(absolute(path)),
                absolute(path).getName()));
    }

    private static Node node(HdfsFileStatus status, String name) {
        Access access = new Access(status.getPermission().toShort(), status.getGroup(), ((FileStatus) status).hasAcl());
        return new Node(
                name,
                status.getFileId(),
                status.isDirectory(),
                status.getLen(),
                Instant.ofEpochMilli(status.getModificationTime()),
                access);
    }

    @Override
    public Optional<List<Node>> list(String folder) {
        return page(folder, HdfsFileStatus.EMPTY_NAME).map(HadoopHdfs::nodes);
    }

    @Override
    public void forEachChild(String folder, Consumer<Node> visitor) {
        Optional<DirectoryListing> page = page(folder, HdfsFileStatus.EMPTY_NAME);
        while (page.isPresent()) {
            nodes(page.get()).forEach(visitor);
            page = page.get().hasMore() ? page(folder, page.get().getLastName()) : Optional.empty();
        }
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
    public long create(String path, InputStream content, @Nullable Node like, @Nullable String metadata) {
        Path file = absolute(path);
        // Setting an attribute needs write permission, which a read-only file loses only afterwards.
        FsPermission permission = like == null
                ? FsPermission.getFileDefault()
                : new FsPermission((short) (like.access().permission() | OWNER_WRITE));
        // Without SYNC_BLOCK a closed file may still be only in the DataNodes' memory.
        EnumSet<CreateFlag> flags = EnumSet.of(CreateFlag.CREATE, CreateFlag.SYNC_BLOCK);
        try (FSDataOutputStream out = fs.createNonRecursive(
                file,
                permission,
                flags,
                BUFFER_BYTES,
                fs.getDefaultReplication(file),
                fs.getDefaultBlockSize(file),
                null)) {
            if (metadata != null) {
                fs.setXAttr(file, ATTRIBUTE, metadata.getBytes(UTF_8));
            }
            if (like != null) {
                copyAccess(like, file);
            }
            return content.transferTo(out);
        } catch (IOException e) {
            throw unavailable(e);
        }
    }

    private void copyAccess(Node like, Path file) throws IOException {
        Access wanted = like.access();
        Access actual = node((HdfsFileStatus) fs.getFileStatus(file), "").access();
        FsPermission permission = new FsPermission(wanted.permission());
        if (!wanted.group().equals(actual.group())) {
            fs.setOwner(file, null, wanted.group());
        }
        if (wanted.hasAcl()) {
            fs.setAcl(
                    file,
                    AclUtil.getAclFromPermAndEntries(
                            permission, fs.getAclStatus(byId(like.id())).getEntries()));
        } else if (actual.hasAcl()) {
            fs.removeAcl(file);
        }
        if (wanted.permission() != actual.permission() || actual.hasAcl()) {
            fs.setPermission(file, permission);
        }
    }

    @Override
    public Optional<String> metadata(Node file) {
        String known = attributes.getIfPresent(file);
        if (known != null) {
            return Optional.of(known);
        }
        Optional<String> json =
                ifPresent(() -> fs.getXAttrs(byId(file.id())).get(ATTRIBUTE)).map(bytes -> new String(bytes, UTF_8));
        json.ifPresent(found -> attributes.put(file, found));
        return json;
    }

    @Override
    public Optional<InputStream> open(long id, long offset) {
        return ifPresent(() -> {
            FSDataInputStream content = fs.open(byId(id));
            content.seek(offset);
            return content;
        });
    }

    @Override
    public void delete(String path) {
        ifPresent(() -> fs.delete(absolute(path), true));
    }

    @Override
    public boolean deleteEmptyFolder(long id) {
        try {
            fs.delete(byId(id), false);
            return true;
        } catch (PathIsNotEmptyDirectoryException filled) {
            return false;
        } catch (IOException e) {
            throw unavailable(e);
        }
    }

    private interface Call<T> {
        @Nullable
        T run() throws IOException;
    }

    /** Empty if the NameNode answers that the namespace does not have the shape that the call needs. */
    private static <T> Optional<T> ifPresent(Call<T> call) {
        try {
            return Optional.ofNullable(call.run());
        } catch (IOException e) {
            IOException answer = e instanceof RemoteException remote ? remote.unwrapRemoteException() : e;
            if (answer instanceof FileNotFoundException
                    || answer instanceof FileAlreadyExistsException
                    || answer instanceof ParentNotDirectoryException
                    // HDFS reports a file above the path as a missing permission to enter it.
                    || (answer instanceof AccessControlException
                            && String.valueOf(answer.getMessage()).contains("is not a directory"))) {
                return Optional.empty();
            }
            throw unavailable(e);
        }
    }

    static ProblemException unavailable(IOException cause) {
        return UNAVAILABLE.because("HDFS failed: %s", Text.rootMessage(cause)).causedBy(cause);
    }

    @Override
    public void close() {
        try {
            fs.close();
        } catch (IOException e) {
            throw unavailable(e);
        }
    }
}
