package io.fencegate.it.s3;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.protocol.FileListing;
import io.fencegate.testing.DirectStore;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** Commands that sync, back up or keep their state in S3. */
class CommandsInteropCheck extends InteropCheck {
    private final Path folder = workingFolder();

    private static List<String> paths(S3Rig rig) {
        return rig.fencegate.list("").map(FileListing.Entry::path).toList();
    }

    @OnEveryStore
    void rcloneSyncs(DirectStore.Kind kind) {
        String sync = "fencegate run --lock site/ --s3 -- rclone sync --s3-upload-cutoff 10M source :s3:${ROOT}site";
        try (S3Rig rig = new S3Rig(kind)) {
            Supplier<List<String>> changes = () -> rig.api
                    .get("/metrics")
                    .text()
                    .lines()
                    .filter(line ->
                            line.matches("fencegate_requests_seconds_count.*S3 (Put|Copy|Delete|Upload|Complete).*"))
                    .toList();
            rig.store.write("site/outdated", "x");
            shell(rig, folder, sync).succeed();
            List<String> afterFirst = changes.get();

            shell(
                            rig,
                            folder,
                            sync
                                    + "; fencegate run --lock site/ --shared --s3 -- rclone copy :s3:${ROOT}site back; diff -r source back")
                    .succeed();

            assertThat(changes.get())
                    .as("the second sync sends nothing")
                    .isNotEmpty()
                    .isEqualTo(afterFirst);
        }
    }

    @OnEveryStore
    void rcloneMovesDownAChangeOfTheSameSize(DirectStore.Kind kind) {
        check(kind, Job.locking("site/", "$JOBS/rclone_move.sh"), """
                count.json;7
                note;3
                local/count.json:{"n":2}
                local/note:new""");
    }

    @OnEveryStore
    void rcloneComparesChecksums(DirectStore.Kind kind) {
        check(
                kind,
                Job.locking("site/", "$JOBS/rclone_checksum.sh"),
                """
                uploaded: = put-large = put-small = rclone-large = rclone-small
                without a hash: 0
                changed here: * put-large * put-small * rclone-large * rclone-small
                synced up: two two two two
                changed there: * put-large * put-small * rclone-large * rclone-small
                synced down: six six six six""",
                "site/put-large",
                "site/put-small",
                "site/rclone-large",
                "site/rclone-small");
    }

    @OnEveryStore
    void syncFromBeyondTheKeysReachFailsAndDeletesNothing(DirectStore.Kind kind) {
        Job job = Job.of("""
                eval "$(fencegate s3-credentials)"
                aws s3 cp --quiet source/empty s3://${ROOT}lake/tables/t/own
                $JOBS/sync_from_root.sh""");
        check(kind, job.withKeyFor("lake/tables/t/"), """
                aws failed, and left: local/other/file
                rclone failed, and left: local/other/file
                """.repeat(2), "lake/tables/t/own");
    }

    @OnEveryStore
    void s3cmd(DirectStore.Kind kind) {
        check(
                kind,
                Job.locking("site/", "$JOBS/s3cmd.sh s3://${ROOT}site"),
                """
                first sync: 3
                second sync: 0
                after a change of the same size: 1""",
                "site/single/large",
                "site/tree/a b/é+.txt",
                "site/tree/empty",
                "site/tree/large");
    }

    @OnEveryStore
    void mc(DirectStore.Kind kind) {
        check(
                kind,
                Job.locking("site/", "$JOBS/mc.sh ${ROOT}site"),
                "mode: 750",
                "site/a b/é+.txt",
                "site/empty",
                "site/large");
    }

    @OnEveryStore
    void restic(DirectStore.Kind kind) {
        try (S3Rig rig = new S3Rig(kind)) {
            String out = shell(rig, folder, """
                    cd source; head -c 3000000 /dev/urandom >old
                    export RESTIC_PASSWORD=secret RESTIC_REPOSITORY=s3:$FENCEGATE_URL/${ROOT}backups
                    fencegate run --lock backups/ --s3 -- sh -ec 'restic init; restic backup .; rm old; restic backup .
                      restic forget --keep-last 1 --prune; restic check --read-data; restic restore latest --target ../back'
                    diff -r . ../back""").succeed();

            assertThat(out).contains("no errors were found");
            assertThat(paths(rig))
                    .filteredOn(path -> path.startsWith("backups/snapshots/"))
                    .hasSize(1);
        }
    }

    @OnEveryStore
    void opentofu(DirectStore.Kind kind) {
        try (S3Rig rig = new S3Rig(kind)) {
            String out = shell(rig, folder, """
                    cp $JOBS/main.tf .
                    fencegate run --lock state/ --s3 -- sh -ec 'tofu init -backend-config=bucket=${ROOT%%/*} -backend-config=key=${ROOT#*/}state/prod.tfstate -backend-config=workspace_key_prefix=${ROOT#*/}state/env
                      tofu apply -auto-approve -var release=1; tofu apply -auto-approve -no-color -var release=2'""").succeed();

            assertThat(out).contains("0 added, 1 changed");
            assertThat(paths(rig)).containsExactly("state/prod.tfstate");
            assertThat(rig.store.text("state/prod.tfstate").orElseThrow())
                    .containsPattern("\"release\": ?\\{\\s*\"value\": ?\"2\"");
        }
    }
}
