/** The audit trail: one line of JSON for each change and each refusal. */
@NullMarked
package io.fencegate.server.audit;

import org.jspecify.annotations.NullMarked;
