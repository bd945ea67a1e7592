package io.fencegate.spring;

import io.fencegate.client.Fencegate;
import io.fencegate.server.FencegateServer;
import io.fencegate.testing.Scratch;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** These tests run twice: on the current Spring Boot, and on 3.5 in the module beside this one. */
abstract class StarterTestBase {
    @AutoClose
    final FencegateServer server = FencegateServer.embedded(Scratch.folder());

    @AutoClose
    final Fencegate other = Fencegate.connect(server.uri());

    final ApplicationContextRunner application = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(FencegateAutoConfiguration.class))
            .withPropertyValues("fencegate.url=" + server.uri());

    List<String> held() {
        return other.inspect().leases("").leases().stream()
                .flatMap(lease -> lease.names().stream())
                .toList();
    }

    <T> void withBean(Class<T> type, Consumer<T> test) {
        application.withBean(type).run(context -> test.accept(context.getBean(type)));
    }
}
