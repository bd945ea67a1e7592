/** Leases in one object of S3 or Azure Blob Storage, changed by conditional write. */
@NullMarked
package io.fencegate.locks.blob;

import org.jspecify.annotations.NullMarked;
