/** A Spring Boot service that locks two accounts, and has its own database check the token number. */
@NullMarked
package io.fencegate.examples.booking;

import org.jspecify.annotations.NullMarked;
