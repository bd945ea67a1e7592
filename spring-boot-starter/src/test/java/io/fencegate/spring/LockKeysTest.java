package io.fencegate.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fencegate.client.Inspector;
import io.fencegate.protocol.LeaseInfo;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringBootVersion;
import org.springframework.core.annotation.AliasFor;
import org.springframework.core.convert.converter.Converter;

class LockKeysTest extends StarterTestBase {
    record Seat(int row) {}

    static class SeatConverter implements Converter<Seat, String> {
        @Override
        public String convert(Seat seat) {
            return "row-" + seat.row();
        }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Locked(prefix = "users/", ttl = "${user.ttl:7s}")
    @interface UserLocked {
        @AliasFor(annotation = Locked.class, attribute = "key")
        String value();
    }

    static class Service {
        private static List<String> names() {
            return CurrentLock.lease().names();
        }

        @Locked
        List<String> byDefault() {
            return names();
        }

        @Locked({"#p0", "#a1", "#third", "@tenant", "executionPath.length() > 0"})
        List<String> expressions(String first, long second, Optional<String> third) {
            return names();
        }

        @MultiKeyLocked(value = "#keys", prefix = "k/")
        List<String> many(Object keys) {
            return names();
        }

        @KeyLocked(value = "#key", prefix = "k/")
        List<String> one(Object key) {
            return names();
        }

        @Locked("'account-' + #id")
        List<String> concatenated(String id) {
            return names();
        }

        @Locked(key = "#table", folder = true)
        List<String> folder(String table) {
            return names();
        }

        @UserLocked("#id")
        LeaseInfo aliased(int id, Inspector inspector) {
            return inspector.holder("app/users/" + id).orElseThrow();
        }
    }

    @Test
    void theExpectedSpringBootIsUnderTest() {
        assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("spring-boot.version"));
    }

    @Test
    void keysComeFromArgumentsBeansAndTheMethod() {
        application
                .withBean(Service.class)
                .withBean(SeatConverter.class)
                .withBean("tenant", String.class, () -> "acme")
                .run(context -> {
                    Service service = context.getBean(Service.class);

                    assertThat(service.byDefault()).containsExactly(Service.class.getName() + ".byDefault");
                    assertThat(service.expressions("a", 2, Optional.of("c")))
                            .containsExactly("a", "2", "c", "acme", "true");
                    assertThat(service.many(new int[] {2, 1, 2})).containsExactly("k/2", "k/1");
                    assertThat(service.many(List.of(new Seat(4), "x"))).containsExactly("k/row-4", "k/x");
                    assertThat(service.concatenated("7")).containsExactly("account-7");
                    assertThat(service.folder("orders")).containsExactly("orders/");
                    assertThat(held()).isEmpty();
                });
    }

    @Test
    void anAliasCarriesItsSettings() {
        application
                .withBean(Service.class)
                .withPropertyValues("fencegate.lock.prefix=app/", "fencegate.owner=shop")
                .run(context -> {
                    LeaseInfo lease = context.getBean(Service.class).aliased(5, other.inspect());

                    assertThat(lease.ttlMs() + " " + lease.owner()).isEqualTo("7000 shop");
                });
    }

    @Test
    void aMissingKeyIsNeverASharedNameOrAWholeFolder() {
        withBean(Service.class, service -> {
            Stream.of(null, "", " ", "a/", "../b", List.of(), Arrays.asList("a", null), Optional.empty(), new Object())
                    .forEach(key -> assertThatThrownBy(() -> service.many(key))
                            .as("key " + key)
                            .isInstanceOf(IllegalArgumentException.class));
            assertThatThrownBy(() -> service.concatenated(null)).hasMessageContaining("null or empty");
            assertThatThrownBy(() -> service.concatenated("")).hasMessageContaining("null or empty");
            assertThatThrownBy(() -> service.one(List.of("a", "b"))).hasMessageContaining("exactly one");
        });
    }

    @Test
    void aBeanReplacesTheKeyGenerator() {
        application
                .withBean(Service.class)
                .withBean(
                        LockKeyGenerator.class,
                        () -> (annotation, target, method, arguments) -> List.of(method.getName()))
                .run(context -> assertThat(context.getBean(Service.class).one("ignored"))
                        .containsExactly("k/one"));
    }
}
