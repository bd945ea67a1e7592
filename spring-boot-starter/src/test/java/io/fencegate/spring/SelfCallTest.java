package io.fencegate.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Lazy;

class SelfCallTest extends StarterTestBase {
    static class Bank {
        @Locked("#account")
        public long transfer(String account) {
            return CurrentLock.number();
        }
    }

    static class Direct extends Bank {
        public long caller() {
            return transfer("a" + System.nanoTime());
        }
    }

    static class InLambda extends Bank {
        public void caller(List<String> accounts) {
            accounts.forEach(account -> transfer(account.strip()));
        }
    }

    static class ByReference extends Bank {
        public void caller(List<String> accounts) {
            accounts.forEach(this::transfer);
        }
    }

    static class FromInnerClass extends Bank {
        class Step {
            long caller() {
                return transfer("a");
            }
        }
    }

    static class UnderAnotherLock extends Bank {
        @Locked("'batch'")
        public long caller() {
            return transfer("a");
        }
    }

    @ParameterizedTest
    @ValueSource(
            classes = {Direct.class, InLambda.class, ByReference.class, FromInnerClass.class, UnderAnotherLock.class})
    void aCallOnTheSameObjectFailsTheStart(Class<?> bean) {
        application
                .withBean(bean)
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasMessageContainingAll(
                                ".caller calls the @Locked method " + bean.getSimpleName() + ".transfer",
                                "another bean"));
    }

    static class Sound extends Bank {
        @Autowired
        @Lazy
        Sound self;

        @Override
        public long transfer(String account) {
            return super.transfer(account) + 1;
        }

        public long throughTheProxy() {
            return self.transfer("a");
        }

        @Locked("'report'")
        public long outer() {
            return inner();
        }

        @Locked("'report'")
        public long inner() {
            return CurrentLock.number();
        }
    }

    @Test
    void callsThatAreUnderTheirLockStart() {
        withBean(
                Sound.class,
                bean -> assertThat(List.of(bean.throughTheProxy(), bean.outer()))
                        .allMatch(number -> number > 1));
    }
}
