package io.fencegate.cli.client;

import io.fencegate.cli.terminal.Messages;
import io.fencegate.client.FencegateException;
import io.fencegate.client.LeaseLostException;
import io.fencegate.client.OutcomeUnknownException;
import io.fencegate.client.UnavailableException;
import io.fencegate.protocol.FileListing;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.internal.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.function.Function;
import java.util.stream.Stream;

/** Names each file that a command on a folder leaves out, and remembers that there was one. */
final class SkippedFiles {
    /** The work on one file. */
    interface Step {
        void run() throws IOException;
    }

    private volatile boolean any;

    void add(String name, String reason) {
        any = true;
        Messages.report("Left out '" + name + "': " + reason);
    }

    /** Works on each file of a listing, and leaves out what that has skipped. Says whether there was a file. */
    boolean attemptEach(Stream<FileListing> pages, Function<String, Step> work) {
        boolean found = false;
        for (Iterator<FileListing> each = pages.iterator(); each.hasNext(); ) {
            FileListing page = each.next();
            page.skipped().forEach(name -> add(name, "it is a link, or its name is no valid path."));
            page.files().forEach(file -> attempt(file.path(), work.apply(file.path())));
            found |= !page.files().isEmpty();
        }
        return found;
    }

    /** A failure of this one file leaves it out. One that would hit every other file too is thrown. */
    void attempt(String name, Step step) {
        try {
            step.run();
        } catch (LeaseLostException | UnavailableException | OutcomeUnknownException e) {
            throw e;
        } catch (FencegateException | ProblemException | IllegalArgumentException e) {
            add(name, String.valueOf(e.getMessage()));
        } catch (IOException | UncheckedIOException e) {
            add(name, Text.rootMessage(e));
        }
    }

    int exitCode() {
        return any ? 1 : 0;
    }
}
