package io.fencegate.it;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Objects.requireNonNullElse;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the code to the picture in {@code docs/architecture.md}. */
class ModuleRulesTest {
    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(
                    location -> !location.contains("/io/fencegate/testing/") && !location.contains("-tests.jar"))
            .importPackages("io.fencegate");

    /** Every package may use the protocol, and helpers that know nothing of HTTP. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            internal..      |                                          |
            client          | internal.http                            | software.amazon
            spring          | client                                   | org.springframework org.aopalliance org.objectweb.asm
            common          |                                          | com.fasterxml
            storage         | common                                   |
            storage.local   | common storage                           | com.sun.jna
            storage.s3      | common storage                           | software.amazon com.github.benmanes com.fasterxml.jackson.annotation
            storage.hdfs    | common storage                           | org.apache.hadoop com.github.benmanes
            storage.azure   | common                                   | com.azure
            locks..         | common                                   | redis.clients org.sqlite
            gateway..       | common storage                           | com.fasterxml
            web             | common storage gateway                   | org.eclipse.jetty
            s3              | common storage web gateway..             | org.eclipse.jetty
            v1              | common storage web gateway.. locks locks.view | org.eclipse.jetty
            server..        | common storage web gateway.. locks.. v1 s3 internal.http | org.eclipse.jetty io.micrometer io.github.resilience4j org.bouncycastle
            """)
    void aPackageUsesOnlyWhatIsListed(String name, String ours, String libraries) {
        Stream<String> allowed = Stream.concat(
                words(name + " protocol.. internal", ours).map(part -> "io.fencegate." + part),
                words("java javax org.jspecify org.slf4j", libraries).map(library -> library + ".."));

        classes()
                .that()
                .resideInAPackage("io.fencegate." + name)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(allowed.toArray(String[]::new))
                .check(CODE);
    }

    private static Stream<String> words(String always, String more) {
        return Stream.of((always + " " + requireNonNullElse(more, "")).strip().split(" "));
    }

    @Test
    void theProtocolIsAModelWithoutThreadsFilesOrSockets() {
        classes()
                .that()
                .resideInAPackage("io.fencegate.protocol..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        "io.fencegate.protocol..", "java..", "javax.crypto..", "org.jspecify..", "com.fasterxml..")
                .check(CODE);
        noClasses()
                .that()
                .resideInAPackage("io.fencegate.protocol..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.util.concurrent..", "java.nio.channels", "java.net.http")
                .check(CODE);
    }

    @Test
    void theRulesKnowNothingOfHttp() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "io.fencegate.locks..", "io.fencegate.gateway..", "io.fencegate.storage", "io.fencegate.common")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("java.net.http.*|io.fencegate.protocol.(Headers|Problem)")
                .check(CODE);
    }

    @Test
    void aFrontDoorReachesTheStoresOnlyThroughTheRules() {
        noClasses()
                .that()
                .resideInAnyPackage("io.fencegate.web", "io.fencegate.v1", "io.fencegate.s3")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(".*\\.(FileStore|UploadArea|LeaseStore|Leases|LeaseChecks)")
                .check(CODE);
    }

    @Test
    void storageKnowsNothingOfLeases() {
        noClasses()
                .that()
                .resideInAPackage("io.fencegate.storage..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("io.fencegate.*(Lease|LockName).*")
                .check(CODE);
    }

    @Test
    void noCommandImportsMainAndNoPackagesFormACycle() {
        String entryPoints = "io\\.fencegate\\.cli\\.(Main|Rehearsal)(\\$.*)?";
        noClasses()
                .that()
                .haveNameNotMatching(entryPoints)
                .should()
                .dependOnClassesThat()
                .haveNameMatching(entryPoints)
                .check(CODE);
        // The protocol's model and its encoders are one unit.
        slices().matching("io.fencegate.(**)")
                .should()
                .beFreeOfCycles()
                .ignoreDependency(
                        JavaClass.Predicates.resideInAPackage("io.fencegate.protocol.internal"),
                        JavaClass.Predicates.resideInAPackage("io.fencegate.protocol"))
                .check(CODE);
    }
}
