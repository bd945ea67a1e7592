/** The front door for S3 clients: Signature V4, S3's XML and S3's errors, over the gateway's own rules. */
@NullMarked
package io.fencegate.s3;

import org.jspecify.annotations.NullMarked;
