/** The contract between the gateway and a store, and the parts that the stores share. */
@NullMarked
package io.fencegate.storage;

import org.jspecify.annotations.NullMarked;
