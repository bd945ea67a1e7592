package io.fencegate.locks.store;

import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;

import io.fencegate.common.StoredJson;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Intent;
import io.fencegate.protocol.Limits;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An {@link Intent} as stores keep it: its path, number, root and id, joined by tabs. See {@code docs/formats.md}. */
public final class IntentKeys {
    private static final Pattern ID = Pattern.compile("[A-Za-z0-9_-]{1,64}");

    private IntentKeys() {}

    /** The key. Fails with {@code bad-request} or {@code bad-path} if a part of the intent is missing or malformed. */
    public static String of(@Nullable Intent intent) {
        if (intent == null || intent.path() == null || !isId(intent.root()) || !isId(intent.id())) {
            throw BAD_REQUEST.because(
                    "An intent has a path, a number, a root and an id. The last two have up to 64 letters and digits.");
        }
        String number = Long.toString(Limits.within("number", intent.number(), 1, Limits.MAX_TOKEN_NUMBER));
        return String.join("\t", new FilePath(intent.path()).value(), number, intent.root(), intent.id());
    }

    private static boolean isId(@Nullable String text) {
        return text != null && ID.matcher(text).matches();
    }

    /** The reverse of {@link #of}. Fails with {@code damaged} for any other text. */
    public static Intent parse(String key) {
        String[] parts = key.split("\t", -1);
        if (parts.length != 4 || !parts[1].matches("[0-9]{1,16}")) {
            throw StoredJson.damaged("an intent in the lease store", "it does not have its four parts");
        }
        return new Intent(parts[0], Long.parseLong(parts[1]), parts[2], parts[3]);
    }
}
