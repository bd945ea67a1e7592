package io.fencegate.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import io.fencegate.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What users call, and what a new store or front door builds on, says what it promises. Doclint would also demand a tag for every parameter. */
class JavadocTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "protocol",
                "client",
                "spring-boot-starter",
                "storage-adapters/contract",
                "front-doors/contract",
                "gateway",
                "lock-service"
            })
    void everyPublicTypeAndMethodHasJavadoc(String module) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        List<String> undocumented = new ArrayList<>();
        try (Stream<Path> all = Files.walk(Scratch.checkout().resolve(module + "/src/main/java"));
                StandardJavaFileManager files = javac.getStandardFileManager(null, null, UTF_8)) {
            List<Path> sources = all.filter(file -> file.toString().endsWith(".java")
                            && !file.getParent().endsWith("internal"))
                    .toList();
            JavacTask task = (JavacTask)
                    javac.getTask(null, files, null, null, null, files.getJavaFileObjectsFromPaths(sources));
            for (CompilationUnitTree unit : task.parse()) {
                unit.getTypeDecls()
                        .forEach(type -> check(
                                Trees.instance(task), new TreePath(new TreePath(unit), type), "", false, undocumented));
            }
            assertThat(sources).isNotEmpty();
        }
        assertThat(undocumented).isEmpty();
    }

    private static void check(
            Trees trees, TreePath member, String owner, boolean inInterface, List<String> undocumented) {
        Tree tree = member.getLeaf();
        ModifiersTree modifiers = tree instanceof ClassTree type
                ? type.getModifiers()
                : tree instanceof MethodTree method ? method.getModifiers() : null;
        if (modifiers == null
                || modifiers.toString().contains("@Override")
                || modifiers.getFlags().contains(Modifier.PRIVATE)
                || !(inInterface || modifiers.getFlags().contains(Modifier.PUBLIC))) {
            return;
        }
        String name = owner + (tree instanceof ClassTree type ? type.getSimpleName() : ((MethodTree) tree).getName());
        if (trees.getDocComment(member) == null) {
            undocumented.add(name);
        }
        if (tree instanceof ClassTree type) {
            boolean open = type.getKind() == Tree.Kind.INTERFACE || type.getKind() == Tree.Kind.ANNOTATION_TYPE;
            type.getMembers()
                    .forEach(inner -> check(trees, new TreePath(member, inner), name + ".", open, undocumented));
        }
    }
}
