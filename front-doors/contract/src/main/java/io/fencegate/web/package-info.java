/** The contract between the server and its front doors. */
@NullMarked
package io.fencegate.web;

import org.jspecify.annotations.NullMarked;
