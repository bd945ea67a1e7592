package io.fencegate.s3;

import io.fencegate.common.Caller;
import io.fencegate.gateway.CredentialGateway;
import io.fencegate.gateway.Read;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.FilePath;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.Body;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.ListPage;
import io.fencegate.storage.ListRequest;
import io.fencegate.web.Downloads;
import io.fencegate.web.Reply;
import java.util.HexFormat;
import java.util.Map;

/**
 * Keys that end in a slash, with which some tools mark folders. A folder exists as long as it has files, so a new marker is
 * acknowledged and not stored. Those that a bucket has already are listed, read and deleted, or their folders could never go.
 */
record FolderMarkers(CredentialGateway gateway) {
    private static final String ETAG =
            Etags.shown(HexFormat.of().formatHex(ChecksumAlgorithm.digest("MD5").digest()));

    private static final Attributes ATTRIBUTES =
            new Attributes(Map.of(ContentHeader.TYPE, "application/x-directory"), Map.of());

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
        ListPage.Entry source = find(request, sourceKey);
        request.expectedOfSource(folderOf(source)).check(asFile(source));
        return put(request, new Body.Bytes(new byte[0]));
    }

    Reply read(S3Request request) {
        ListPage.Entry marker = find(request, request.message().key());
        Read read = Read.withoutContent(
                new Read.Request(folderOf(marker), false, request.conditions(""), request.range()), asFile(marker));
        return Downloads.of(read, request.exchange(), SentAttributes.METADATA)
                .header("ETag", Etags.shown(marker.listedEtag()));
    }

    private static FileInfo asFile(ListPage.Entry marker) {
        return new FileInfo(marker.listedEtag(), marker.listedEtag(), 0, marker.modified(), ATTRIBUTES, null);
    }

    private static FilePath folderOf(ListPage.Entry marker) {
        return new FilePath(marker.path().substring(0, marker.path().length() - 1));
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
