package io.fencegate.examples;

import io.fencegate.client.Content;
import io.fencegate.client.Election;
import io.fencegate.client.Fencegate;
import io.fencegate.client.Lease;
import java.net.URI;
import java.util.List;

/**
 * The elected copy of this program rebuilds a table. A fence guards one file, so the leader writes its parts into a
 * fresh folder that nobody reads, and publishes them by writing the manifest. A deposed leader may leave stray parts
 * behind, but it can never change the manifest.
 */
public final class PublishingLeader {
    public static final String MANIFEST = "tables/orders/manifest.txt";

    private PublishingLeader() {}

    /** Argument: the URL of Fencegate. */
    public static void main(String[] arguments) throws InterruptedException {
        try (Fencegate fencegate = Fencegate.connect(URI.create(arguments[0]));
                Election unused = campaign(fencegate)) {
            Thread.currentThread().join();
        }
    }

    public static Election campaign(Fencegate fencegate) {
        return fencegate
                .lock("tables/orders/")
                .campaign(PublishingLeader::rebuild, () -> System.out.println("No longer the leader"));
    }

    static void rebuild(Lease lease) {
        // Reading the manifest first shuts every earlier leader out of it.
        int generation = lease.read(MANIFEST)
                        .map(old ->
                                Integer.parseInt(old.text().lines().findFirst().orElseThrow()))
                        .orElse(0)
                + 1;

        // No other leader has this number, so no other leader writes here.
        String folder = "tables/orders/by-" + lease.number() + "/";
        List<String> parts = List.of(folder + "part-0.csv", folder + "part-1.csv");
        parts.forEach(part -> lease.write(part, Content.of("order,generation\n1," + generation + "\n")));

        lease.write(MANIFEST, Content.of(generation + "\n" + String.join("\n", parts) + "\n"));
        System.out.println("Published generation " + generation);
    }
}
