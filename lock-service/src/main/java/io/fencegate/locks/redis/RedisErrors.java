package io.fencegate.locks.redis;

import static io.fencegate.protocol.ProblemCode.DAMAGED;
import static io.fencegate.protocol.ProblemCode.STORAGE_FULL;
import static io.fencegate.protocol.ProblemCode.STORE_REFUSED;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;

import io.fencegate.protocol.ProblemCode;
import io.fencegate.protocol.ProblemException;

/** Sorts Redis's errors, by the word that they start with, into temporary and final failures. */
final class RedisErrors {
    private RedisErrors() {}

    static ProblemException of(String error) {
        String word = error.split(" ", 2)[0];
        if (word.equals("FORMAT")) {
            return DAMAGED.because("Cannot read the leases in Redis:%s", error.substring(word.length()));
        }
        if (word.equals("WRONGTYPE") || error.startsWith("ERR user_script:")) {
            return DAMAGED.because(
                    "The keys fencegate:{NAMESPACE}:* in Redis are damaged. Delete them all, which ends every lease. %s",
                    error);
        }
        ProblemCode code = switch (word) {
            case "OOM" -> STORAGE_FULL;
            case "NOPERM", "NOAUTH", "WRONGPASS" -> STORE_REFUSED;
            default -> error.startsWith("ERR ACL failure") ? STORE_REFUSED : UNAVAILABLE;
        };
        return code.because("Redis failed: %s", error);
    }
}
