/** Fenced files in HDFS. {@link io.fencegate.storage.hdfs.HdfsFencing} is the protocol. */
@NullMarked
package io.fencegate.storage.hdfs;

import org.jspecify.annotations.NullMarked;
