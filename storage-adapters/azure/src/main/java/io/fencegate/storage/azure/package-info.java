/** Azure Blob Storage. */
@NullMarked
package io.fencegate.storage.azure;

import org.jspecify.annotations.NullMarked;
