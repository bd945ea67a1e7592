package io.fencegate.s3;

import io.fencegate.common.Caller;
import io.fencegate.gateway.CredentialGateway;
import io.fencegate.storage.Body;
import io.fencegate.storage.ListPage;
import io.fencegate.storage.ListRequest;
import io.fencegate.web.Reply;
import java.util.HexFormat;
import org.eclipse.jetty.http.DateGenerator;

/**
 * Keys that end in a slash, with which some tools mark folders. A folder exists as long as it has files, so a new marker is
 * acknowledged and not stored. Those that a bucket has already are listed, read and deleted, or their folders could never go.
 */
record FolderMarkers(CredentialGateway gateway) {
    private static final String ETAG =
            Etags.shown(HexFormat.of().formatHex(ChecksumAlgorithm.digest("MD5").digest()));

    /** Fails unless the credentials may change something in the folder. */
    void requireOwn(S3Request request, String key) {
        request.who().caller().require(Caller.Role.WRITE);
        if (request.message().isConditional()) {
            throw S3Error.NOT_IMPLEMENTED.because("The marker of a folder is not stored, so it takes no condition.");
        }
        request.keys()
                .folderOf(key)
                .ifPresentOrElse(
                        folder -> gateway.requireMarkable(request.who(), folder),
                        () -> gateway.requireLive(request.who()));
    }

    /** Gives the ETag. */
    String put(S3Request request, Body body) {
        if (body.readUpTo(1).length > 0) {
            throw S3Error.INVALID_ARGUMENT.because("A key that ends in a slash marks a folder, and cannot hold bytes.");
        }
        requireOwn(request, request.message().key());
        return ETAG;
    }

    /** Gives the ETag. */
    String copy(S3Request request, String sourceKey) {
        find(request, sourceKey);
        return put(request, new Body.Bytes(new byte[0]));
    }

    Reply read(S3Request request) {
        ListPage.Entry marker = find(request, request.message().key());
        return Reply.of(200, "application/x-directory", new byte[0])
                .header("ETag", Etags.shown(marker.listedEtag()))
                .header("Last-Modified", DateGenerator.formatDate(marker.modified()));
    }

    private ListPage.Entry find(S3Request request, String key) {
        gateway.requireLive(request.who());
        ListPage.Entry marker = request.keys()
                .folderOf(key)
                .flatMap(folder ->
                        gateway
                                .list(request.who(), new ListRequest(folder.value(), true, "", 1, "", true))
                                .unservable()
                                .stream()
                                .filter(entry -> entry.path().equals(folder.value()))
                                .findFirst())
                .orElseThrow(() -> Keys.noFile(key));
        if (marker.size() > 0) {
            throw S3Error.INVALID_ARGUMENT.because(
                    "'%s' ends in a slash and holds bytes, which Fencegate cannot serve.", key);
        }
        return marker;
    }

    void delete(S3Request request, String key) {
        requireOwn(request, key);
        request.keys().folderOf(key).ifPresent(folder -> gateway.removeMarker(request.who(), folder));
    }
}
