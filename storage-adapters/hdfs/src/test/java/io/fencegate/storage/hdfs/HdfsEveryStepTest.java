package io.fencegate.storage.hdfs;

import static io.fencegate.storage.explore.OneFileScenario.Op.DELETE;
import static io.fencegate.storage.explore.OneFileScenario.Op.READ;
import static io.fencegate.storage.explore.OneFileScenario.Op.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.common.MemoryBudget;
import io.fencegate.protocol.ProblemException;
import io.fencegate.protocol.internal.Secrets;
import io.fencegate.storage.FileStore;
import io.fencegate.storage.explore.EveryStepContract;
import io.fencegate.storage.explore.Port;
import io.fencegate.storage.explore.Subject;
import io.fencegate.storage.hdfs.FakeHdfs.Tree;
import io.fencegate.testing.DirectStore;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class HdfsEveryStepTest extends EveryStepContract<Tree> {

    @Override
    protected Subject<Tree> subject() {
        return HdfsSubject.REAL;
    }

    /** The claim is still taken first, but what is staged lies outside it: a check, and then a rename. */
    private static FileStore stagingOutsideTheClaim(Port<Tree> port, Supplier<String> ids) {
        UnaryOperator<String> outside = path -> path.replaceFirst(".*/(staged\\..*|deleted)$", "$1");
        return new HdfsStore(
                new FakeHdfs(port, ids) {
                    @Override
                    public Node create(
                            String path, InputStream content, Protections like, Function<Node, String> metadata) {
                        return super.create(outside.apply(path), content, like, metadata);
                    }

                    @Override
                    public boolean rename(String source, String target, boolean overwrite) {
                        return super.rename(outside.apply(source), outside.apply(target), overwrite);
                    }
                },
                ids,
                false,
                0);
    }

    @Test
    void itIsCaughtIfAWriteChecksAndThenRenames() {
        assertCaught(
                "took effect after a newer token had touched",
                HdfsEveryStepTest::stagingOutsideTheClaim,
                List.of(WRITE),
                List.of(READ));
    }

    @Test
    void itIsCaughtIfADeleteDoesNotGoThroughTheClaim() {
        assertCaught(
                "took effect after a newer token had touched",
                HdfsEveryStepTest::stagingOutsideTheClaim,
                List.of(DELETE),
                List.of(WRITE));
    }

    @Test
    @Tag("slow")
    void theFakeRenamesAsARealNameNodeDoes() {
        try (Hdfs real = HadoopHdfs.connect(
                DirectStore.Kind.HDFS.fresh().location(), Duration.ofSeconds(10), MemoryBudget.ofHeap())) {
            real.mkdirs("");
            List<Object> answers = answers(real);

            assertThat(answers(new FakeHdfs(new Port.Direct<>(Tree.EMPTY), Secrets::random)))
                    .isEqualTo(answers)
                    .contains("rename true", "rename false");
        }
    }

    private static List<Object> answers(Hdfs hdfs) {
        List<String> paths = List.of("a", "b", "a/x", "b/x", "a/x/y", "c");
        Random random = new Random(1);
        List<Object> answers = new ArrayList<>();
        for (int step = 0; step < 400; step++) {
            String path = paths.get(random.nextInt(paths.size()));
            String other = paths.get(random.nextInt(paths.size()));
            int kind = random.nextInt(7);
            String name = kind == 0 ? "mkdirs " : kind == 1 ? "create " : "rename ";
            try {
                switch (kind) {
                    case 0 -> answers.add(name + hdfs.mkdirs(path));
                    case 1 -> {
                        hdfs.create(path, new byte[0]);
                        answers.add(name + true);
                    }
                    case 2 -> hdfs.delete(path);
                    case 6 -> hdfs.status(path).filter(Hdfs.Node::folder).ifPresent(folder -> hdfs.deleteIfEmpty(path));
                    default -> answers.add(name + hdfs.rename(path, other, random.nextBoolean()));
                }
            } catch (ProblemException refused) {
                answers.add(name + false);
            }
            answers.add(paths.stream()
                    .map(each -> hdfs.status(each).map(Hdfs.Node::folder))
                    .toList());
        }
        return answers;
    }
}
