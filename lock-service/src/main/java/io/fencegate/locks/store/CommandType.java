package io.fencegate.locks.store;

/** The kinds of {@link Command}. Stores switch over these without a default, so a new one does not compile until each store handles it. */
public enum CommandType {
    ACQUIRE("Acquire", Replies.Acquisition.class),
    KEEP_ALIVE("KeepAlive", Replies.Retries.class),
    LEAVE("Leave", Boolean.class),
    CHECK("Check", Replies.Found.class),
    FIND("Find", Replies.Found.class),
    RENEW("Renew", Replies.Found.class),
    RELEASE("Release", Boolean.class),
    REVOKE("Revoke", Boolean.class),
    FLOOR("Floor", Boolean.class),
    NOTE_REFUSAL("NoteRefusal", Boolean.class),
    SWEEP("Sweep", Long.class),
    LIST_LEASES("ListLeases", Replies.LeaseRows.class),
    LIST_WAITERS("ListWaiters", Replies.WaiterRows.class),
    HISTORY("History", Replies.Events.class);

    private final String externalName;
    private final Class<?> replyType;

    CommandType(String externalName, Class<?> replyType) {
        this.externalName = externalName;
        this.replyType = replyType;
    }

    /** The name of the function in {@code leases.lua}, and of the operation in metrics. */
    public String externalName() {
        return externalName;
    }

    Class<?> replyType() {
        return replyType;
    }
}
