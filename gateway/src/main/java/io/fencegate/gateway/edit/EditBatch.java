package io.fencegate.gateway.edit;

import static io.fencegate.gateway.edit.Edit.Outcome.APPLIED;
import static io.fencegate.gateway.edit.Edit.Outcome.HELD_BACK;
import static io.fencegate.gateway.edit.Edit.Outcome.REPLAYED;
import static io.fencegate.protocol.ProblemCode.BAD_REQUEST;
import static io.fencegate.protocol.ProblemCode.EDIT_FAILED;
import static io.fencegate.protocol.ProblemCode.TOO_LARGE;
import static io.fencegate.protocol.ProblemCode.UNAVAILABLE;
import static java.util.Objects.requireNonNull;

import io.fencegate.common.MemoryBudget;
import io.fencegate.gateway.Preconditions;
import io.fencegate.protocol.ChangeType;
import io.fencegate.protocol.CommitUnknownException;
import io.fencegate.protocol.ContentHeader;
import io.fencegate.protocol.FilePath;
import io.fencegate.protocol.Limits;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.WriterInfo;
import io.fencegate.protocol.internal.Text;
import io.fencegate.storage.AttributeChanges;
import io.fencegate.storage.Attributes;
import io.fencegate.storage.Attribution;
import io.fencegate.storage.Body;
import io.fencegate.storage.ChangeLog;
import io.fencegate.storage.DigestedBody;
import io.fencegate.storage.EditKeys;
import io.fencegate.storage.Fence;
import io.fencegate.storage.FileInfo;
import io.fencegate.storage.NewVersion;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A file in memory, with the edits applied to it so far and the answers that they will get once it is committed. */
final class EditBatch {
    private static final int ANSWER_BYTES = 2 * Limits.EDITABLE_FILE_BYTES;

    /** What has become of one edit, in memory. */
    private sealed interface Step {
        QueuedEdit queued();
    }

    private record Failed(QueuedEdit queued, ProblemException failure) implements Step {}

    private record Done(QueuedEdit queued, Body.@Nullable Bytes document, int revision, Edit.Outcome outcome)
            implements Step {}

    private final @Nullable FileInfo base;
    private final MemoryBudget.Reservation heap;
    private final Map<String, String> keys = new HashMap<>();
    private final EditKeys applied;
    private final List<String> newKeys = new ArrayList<>();
    private final Deque<String> editors = new ArrayDeque<>();
    private final List<Step> steps = new ArrayList<>();
    private byte @Nullable [] content;
    private AttributeChanges changes = AttributeChanges.NONE;

    private int revision;
    private long answerBytes;

    private boolean lastWasConditional;

    /** The reservation has room for the first edit. It grows for later ones, as far as it can without waiting. */
    EditBatch(@Nullable FileInfo base, byte @Nullable [] content, EditKeys applied, MemoryBudget.Reservation heap) {
        this.heap = heap;
        this.base = base;
        this.content = content;

        this.applied = applied;
        applied.keys().forEach(key -> keys.put(keyPart(key), key));
    }

    private static String keyPart(String key) {
        return key.split("\\.", 2)[0];
    }

    /** Applies edits from the start of the list, until one must wait for the next commit. Says how many it took. */
    int offerAll(List<QueuedEdit> batch) {
        int taken = 0;
        while (taken < batch.size() && offer(batch.get(taken))) {
            taken++;
        }
        return taken;
    }

    /**
     * False if the edit must wait for the next commit. An edit with conditions commits alone: they name a stored version, and its sender takes the new ETag for that version plus this edit.
     */
    private boolean offer(QueuedEdit queued) {
        boolean conditional = !queued.edit.conditions().equals(Preconditions.NONE);
        if (revision > 0 && (conditional || lastWasConditional)) {
            return false;
        }
        long needed = answerBytes
                + queued.edit.handler().heapNeeded(content == null ? 0 : content.length, queued.body.length);
        if (answerBytes > ANSWER_BYTES || !heap.tryUse(needed - heap.bytes())) {
            return false;
        }
        lastWasConditional = conditional;

        try {
            Edit.Outcome outcome = isRepeat(queued) ? REPLAYED : isMarkForgotten(queued.edit) ? HELD_BACK : APPLIED;
            if (outcome == APPLIED) {
                apply(queued);
            } else if (outcome == REPLAYED && content != null) {
                queued.edit.requireAnswerable(content);
            }
            Body.Bytes document = outcome != HELD_BACK && queued.edit.handler().editsJson() && content != null
                    ? new Body.Bytes(content)
                    : null;
            answerBytes += document == null ? 0 : document.bytes().length;
            steps.add(new Done(queued, document, revision, outcome));
        } catch (RuntimeException e) {
            ProblemException failure = e instanceof ProblemException problem
                    ? problem
                    : EDIT_FAILED
                            .because("The edit failed: %s", Text.rootMessage(e))
                            .causedBy(e);
            steps.add(new Failed(queued, failure));
        }
        return true;
    }

    private boolean isRepeat(QueuedEdit queued) {
        String earlier = queued.key == null ? null : keys.get(keyPart(queued.key));
        if (earlier != null && !earlier.equals(queued.key)) {
            throw BAD_REQUEST.because(
                    "This Idempotency-Key made another edit to '%s'. Use a new key for each edit.", queued.edit.path());
        }
        return earlier != null;
    }

    private boolean isMarkForgotten(Edit edit) {
        return edit.mark() != null && !applied.remembersAllSince(edit.mark());
    }

    private void apply(QueuedEdit queued) {
        Edit edit = queued.edit;
        edit.conditions().checkChange(edit.path(), base);
        Attributes old = changes.applyTo(base == null ? Attributes.NONE : base.attributes());
        Attributes next = edit.changes().applyTo(old);
        if (content != null
                && !Objects.equals(
                        old.header(ContentHeader.ENCODING),
                        edit.changes().applyTo(Attributes.NONE).header(ContentHeader.ENCODING))) {
            throw EDIT_FAILED.because(
                    "'%s' is stored with another Content-Encoding than the edit has. Mixing them would damage it.",
                    edit.path());
        }
        byte[] edited = edit.handler().apply(content, queued.body);
        if (edited.length > Limits.EDITABLE_FILE_BYTES) {
            throw tooLarge(edit.path());
        }
        edit.requireAnswerable(edited);
        String type = content == null && edit.handler().editsJson()
                ? "application/json"
                : requireNonNull((content == null ? next : old).header(ContentHeader.TYPE));
        changes = changes.forOtherBytes().then(edit.changes()).with(ContentHeader.TYPE, type);
        content = edited;
        revision++;
        editors.push(edit.caller().name());
        if (queued.key != null) {
            keys.put(keyPart(queued.key), queued.key);
            newKeys.add(queued.key);
        }
    }

    static ProblemException tooLarge(FilePath path) {
        return TOO_LARGE.because(
                "Edits work on files of at most %d bytes, and '%s' would have more. Use GET and PUT, or start a new file.",
                Limits.EDITABLE_FILE_BYTES, path);
    }

    /** Empty if no edit changed anything. Its writer is the sender of the last edit. */
    Optional<NewVersion> version(Fence fence, Instant now) {
        if (revision == 0) {
            return Optional.empty();
        }
        var by = new Attribution(
                ChangeType.EDIT,
                new WriterInfo(editors.getFirst(), fence.owner(), fence.number(), now),
                editors.stream().distinct().skip(1).limit(ChangeLog.OTHER_KEYS).toList());
        return Optional.of(new NewVersion(
                DigestedBody.of(new Body.Bytes(requireNonNull(content))), changes, null, newKeys, applied.mark(), by));
    }

    boolean hasChanged() {
        return revision > 0;
    }

    @Nullable
    String baseEtag() {
        return base == null ? null : base.etag();
    }

    boolean startsFrom(@Nullable FileInfo current) {
        return Objects.equals(baseEtag(), current == null ? null : current.etag());
    }

    void answer(@Nullable String etag) {
        for (Step step : steps) {
            if (step instanceof Failed failed) {
                failed.queued().answer.completeExceptionally(failed.failure());
            } else if (step instanceof Done done) {
                heap.moveTo(
                        done.queued().memory,
                        done.document() == null ? 0 : done.document().bytes().length);
                done.queued().answer.complete(resultOf(done, etag));
            }
        }
    }

    /** The ETag is given only if that version holds the edit, and is the document that the answer shows. */
    private Edit.Result resultOf(Done done, @Nullable String etag) {
        boolean overtaken = done.document() != null && done.revision() < revision;
        Long mark = done.queued().key == null ? null : applied.mark() + newKeys.size();
        return new Edit.Result(
                overtaken || done.outcome() == HELD_BACK ? null : etag, done.document(), done.outcome(), mark);
    }

    /** An edit that failed is surely not in the file, but it may have failed because of edits that are not either. */
    void answerUnknown(CommitUnknownException unknown) {
        for (Step step : steps) {
            step.queued()
                    .answer
                    .completeExceptionally(
                            step instanceof Done
                                    ? unknown
                                    : UNAVAILABLE.because(
                                            "The store failed while edits were committed. This one was not applied. Try again."));
        }
    }
}
