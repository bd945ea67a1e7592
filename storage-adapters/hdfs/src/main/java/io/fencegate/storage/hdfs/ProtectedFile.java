package io.fencegate.storage.hdfs;

import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.BlockStoragePolicy;
import org.apache.hadoop.hdfs.protocol.ErasureCodingPolicy;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;

/** Writes a new file that has its {@link Protections} before it has any content. */
record ProtectedFile(DistributedFileSystem fs, Path file, Protections wanted) {
    private static final int OWNER_WRITE = 0b010_000_000;

    /** Gives the file as it then is. The metadata is asked for once the file is closed. */
    HdfsFileStatus write(InputStream content, Function<HdfsFileStatus, String> metadata) throws IOException {
        Hdfs.Layout layout = wanted.layout();
        // Setting an attribute or a policy needs write permission, which a read-only file loses only at the end.
        FsPermission writable = new FsPermission((short) (wanted.permission().toShort() | OWNER_WRITE));
        // Without syncBlock a closed file may still be only in the DataNodes' memory.
        var builder = fs.createFile(file)
                .overwrite(false)
                .syncBlock()
                .permission(writable)
                .blockSize(layout.blockSize());
        ErasureCodingPolicy coding = layout.erasureCoding();
        builder = coding == null
                ? builder.replicate().replication(layout.replication())
                : builder.ecPolicyName(coding.getName());
        boolean policyIsSet;

        try (FSDataOutputStream out = builder.build()) {
            HdfsFileStatus actual = (HdfsFileStatus) fs.getFileStatus(file);
            requireSameEncryptionZone();

            for (Map.Entry<String, ByteBuffer> attribute :
                    wanted.extendedAttributes().entrySet()) {
                fs.setXAttr(
                        file,
                        attribute.getKey(),
                        attribute.getValue().hasRemaining()
                                ? attribute.getValue().array()
                                : null);
            }
            policyIsSet = setStoragePolicy(actual);
            setAccess(actual, writable);
            content.transferTo(out);
        }
        if (policyIsSet && !wanted.ownStoragePolicy()) {
            fs.unsetStoragePolicy(file);
        }
        HdfsFileStatus closed = (HdfsFileStatus) fs.getFileStatus(file);
        fs.setXAttr(file, HadoopHdfs.ATTRIBUTE, metadata.apply(closed).getBytes(UTF_8));
        if (writable.equals(wanted.permission())) {
            return closed;
        }
        fs.setPermission(file, wanted.permission());
        return (HdfsFileStatus) fs.getFileStatus(file);
    }

    /** The rename would be refused too, but by then the bytes would lie on the DataNodes without the zone's key. */
    private void requireSameEncryptionZone() throws IOException {
        String zone = wanted.encryptionZone();
        if (zone != null && !zone.equals(Protections.zoneOf(fs, file))) {
            throw STORE_REFUSED.because(
                    "The file belongs to the encryption zone %s, and the storage root does not. Serve that zone as a root of its own.",
                    zone);
        }
    }

    /** The policy places blocks as they are written, so it is set even where the file will follow its folder's. */
    private boolean setStoragePolicy(HdfsFileStatus actual) throws IOException {
        byte id = wanted.layout().storagePolicy();
        if (id == 0 || (id == actual.getStoragePolicy() && !wanted.ownStoragePolicy())) {
            return false;
        }
        for (BlockStoragePolicy policy : fs.getAllStoragePolicies()) {
            if (policy.getId() == id) {
                fs.setStoragePolicy(file, policy.getName());
            }
        }
        return true;
    }

    private void setAccess(HdfsFileStatus actual, FsPermission permission) throws IOException {
        if (!wanted.group().equals(actual.getGroup())) {
            fs.setOwner(file, null, wanted.group());
        }
        boolean inheritedAcl = ((FileStatus) actual).hasAcl();
        if (!wanted.acl().isEmpty()) {
            fs.setAcl(file, wanted.acl());
        } else if (inheritedAcl) {
            fs.removeAcl(file);
        }
        if (inheritedAcl
                || !wanted.acl().isEmpty()
                || permission.toShort() != actual.getPermission().toShort()) {
            fs.setPermission(file, permission);
        }
        String owner = wanted.owner();
        if (owner != null && !owner.equals(actual.getOwner())) {
            HdfsErrors.ifAllowed(() -> fs.setOwner(file, owner, null));
        }
    }
}
