package io.fencegate.it;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.Objects.requireNonNullElse;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModuleRulesTest {
    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.fencegate");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            protocol..       | com.fasterxml..
            client..         |
            spring..         | io.fencegate.client org.springframework.. org.aopalliance.. org.objectweb.asm..
            storage          |
            storage.local..  | io.fencegate.storage com.sun.jna..
            storage.s3..     | io.fencegate.storage software.amazon.. com.github.benmanes..
            storage.hdfs..   | io.fencegate.storage org.apache.hadoop.. com.github.benmanes..
            locks..          | io.javalin.. org.eclipse.jetty.. jakarta.. redis.clients.. org.sqlite.. com.azure.. io.fencegate.storage.s3
            gateway..        | io.fencegate.storage io.javalin.. org.eclipse.jetty.. jakarta.. com.fasterxml..
            """)
    void aModuleUsesOnlyTheProtocolAndWhatIsListed(String module, String allowed) {
        String always = "io.fencegate." + module
                + " io.fencegate.protocol.. io.fencegate.internal.. io.fencegate.common java.. javax.. org.jspecify.. org.slf4j.. ";

        classes()
                .that()
                .resideInAPackage("io.fencegate." + module)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        (always + requireNonNullElse(allowed, "")).strip().split(" ", -1))
                .check(CODE);
    }

    @Test
    void rulesKnowNothingOfHttp() {
        noClasses()
                .that()
                .resideInAnyPackage("io.fencegate.locks..", "io.fencegate.gateway..")
                .and()
                .resideOutsideOfPackage("..http")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.javalin..", "org.eclipse.jetty..", "jakarta..")
                .check(CODE);
    }
}
