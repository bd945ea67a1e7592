package io.fencegate.v1;

import io.fencegate.common.Caller;
import io.fencegate.protocol.LockName;
import java.util.List;

/**
 * The answer to {@code GET /v1/whoami}.
 *
 * @param prefixes none means everything
 * @param keysRequired false on a server without an auth file
 */
record WhoAmI(String name, String role, List<String> prefixes, boolean keysRequired) {
    WhoAmI(Caller caller, boolean keysRequired) {
        this(
                caller.name(),
                caller.role().code(),
                caller.prefixes().stream().map(LockName::value).toList(),
                keysRequired);
    }
}
