package io.fencegate.storage.s3;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;

/** One part of an upload, which can be read again for signing and for retries. */
interface Part extends AutoCloseable {
    InputStream open();

    long size();

    /** In base64, as Content-MD5 wants it. */
    String md5();

    @Override
    void close();

    static Part of(byte[] bytes) {
        return new Part() {
            @Override
            public InputStream open() {
                return new ByteArrayInputStream(bytes);
            }

            @Override
            public long size() {
                return bytes.length;
            }

            @Override
            public String md5() {
                return Base64.getEncoder().encodeToString(newMd5().digest(bytes));
            }

            @Override
            public void close() {}
        };
    }

    static MessageDigest newMd5() {
        try {
            return MessageDigest.getInstance("MD5");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("S3 uploads need MD5", e);
        }
    }
}
