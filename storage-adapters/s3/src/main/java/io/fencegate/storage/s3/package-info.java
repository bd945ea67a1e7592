/** Fenced files in an S3 bucket. {@link io.fencegate.storage.s3.S3Fencing} is the protocol. */
@NullMarked
package io.fencegate.storage.s3;

import org.jspecify.annotations.NullMarked;
