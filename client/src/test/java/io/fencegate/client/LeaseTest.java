package io.fencegate.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fencegate.internal.Threads;
import io.fencegate.protocol.LeaseInfo;
import io.fencegate.testing.FaultProxy;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class LeaseTest extends ClientTestBase {
    private static final Duration TTL = Duration.ofMillis(1500);

    private static List<LossReason> lossesOf(Lease lease) {
        List<LossReason> losses = new CopyOnWriteArrayList<>();
        lease.onLost(losses::add);
        return losses;
    }

    @Test
    void aBusyLockIsAnExceptionAnEmptyResultOrFalse() {
        other.lock("a", "b").owner("B").acquire();

        assertThatThrownBy(() ->
                        fencegate.lock("b").waitUpTo(Duration.ofMillis(50)).acquire())
                .isInstanceOfSatisfying(
                        LockBusyException.class,
                        busy -> assertThat(busy.holders())
                                .extracting(LeaseInfo::owner)
                                .containsExactly("B"));
        assertThat(fencegate.lock("b").tryAcquire()).isEmpty();
        assertThat(fencegate.lock("b").tryRun(lease -> {})).isFalse();
        assertThat(fencegate.inspect().leases("").waiters()).isEmpty();
    }

    @Test
    @Tag("slow")
    void aLeaseRenewsItselfEvenAfterARenewalFails() {
        Lease lease = fencegate
                .lock("x")
                .ttl(Duration.ofSeconds(4))
                .renewEvery(Duration.ofMillis(100))
                .acquire();
        FaultProxy.Hold renewal = proxy.hold(request -> request.contains("/renew"));

        assertThat(other.lock("x").waitUpTo(Duration.ofMillis(4100)).tryAcquire())
                .isEmpty();
        assertThat(renewal.caught()).isDone();
        assertThat(lease.isHeld()).isTrue();
    }

    @Test
    void whenTheServerGoesSilentTheLossIsKnownBeforeAnyoneElseIsGranted() {
        Lease lease = fencegate.lock("x").ttl(TTL).acquire();
        List<LossReason> losses = lossesOf(lease);
        proxy.hang();

        other.lock("x").waitUpTo(PATIENCE).acquire();

        assertThat(lease.isHeld()).isFalse();
        await().untilAsserted(() -> assertThat(losses).containsExactly(LossReason.EXPIRED));
        proxy.resume();
        assertThatThrownBy(() -> lease.write("x", bytes("late"))).isInstanceOf(LeaseLostException.class);
        assertThatThrownBy(lease::release).isInstanceOf(LeaseLostException.class);
        assertThat(losses).hasSize(1);
    }

    @Test
    void eachLossHasItsReason() {
        Lease revoked = fencegate.lock("a").renewEvery(Duration.ofMillis(50)).acquire();
        Lease limited = fencegate.lock("b").maxHold(Duration.ofMillis(500)).acquire();
        Lease superseded = fencegate.lock("c").acquire();
        Lease released = fencegate.lock("d").ttl(Duration.ofMillis(400)).acquire();
        List<LossReason> noLosses = lossesOf(released);
        released.close();
        other.inspect().revoke(revoked.number());
        other.inspect().revoke(superseded.number());
        other.update("c", old -> old);

        assertThatThrownBy(() -> superseded.read("c")).isInstanceOf(LeaseLostException.class);
        await().until(() -> !revoked.isHeld() && !limited.isHeld());
        assertThat(Stream.of(revoked, limited, superseded)
                        .map(lease -> lease.loss().orElseThrow()))
                .containsExactly(LossReason.ENDED, LossReason.MAX_HOLD, LossReason.SUPERSEDED);
        assertThat(noLosses).isEmpty();
        List<LossReason> toldLate = lossesOf(revoked);
        await().untilAsserted(() -> assertThat(toldLate).containsExactly(LossReason.ENDED));
    }

    @Test
    @Tag("slow")
    void aLeaseGrantedAfterAWaitLongerThanItsTtlIsHeld() {
        other.lock("x").ttl(TTL.multipliedBy(2)).withoutRenewal().acquire();

        assertThat(fencegate.lock("x").ttl(TTL).waitUpTo(PATIENCE).acquire().isHeld())
                .isTrue();
    }

    @Test
    void aLeaseCanBeExtendedByHandAndKeptAfterItsRelease() {
        Lease lease = fencegate
                .lock("x")
                .withoutRenewal()
                .keepFor(Duration.ofHours(20))
                .acquire();
        lease.extend(Duration.ofHours(1));
        assertThat(other.inspect().holder("x").orElseThrow().expiresInMs()).isGreaterThan(3_000_000);

        lease.release();
        assertThat(other.inspect().holder("x")).isEmpty();
        assertThat(other.lock("x").tryAcquire()).isEmpty();
    }

    @Test
    void anUnconfirmedShorteningIsAssumedToHaveApplied() {
        Lease lease = fencegate.lock("x").ttl(Duration.ofHours(1)).acquire();
        proxy.close();

        assertThatThrownBy(() -> lease.extend(Duration.ofMillis(500))).isInstanceOf(UnavailableException.class);

        await().until(() -> !lease.isHeld());
    }

    @Test
    void anInterruptedAcquireLeavesNoLeaseBehind() {
        FaultProxy.Hold request = proxy.hold(any -> true);
        CompletableFuture<Boolean> flagKept = new CompletableFuture<>();
        Thread waiter = new Thread(() -> {
            assertThatThrownBy(() ->
                            fencegate.lock("x").ttl(TTL).waitUpTo(PATIENCE).acquire())
                    .hasMessageContaining("interrupted");
            flagKept.complete(Thread.currentThread().isInterrupted());
        });
        waiter.start();
        request.caught().join();

        waiter.interrupt();
        assertThat(flagKept).succeedsWithin(PATIENCE).isEqualTo(true);
        request.deliver();

        assertThat(other.lock("x").waitUpTo(PATIENCE).tryAcquire()).isPresent();
    }

    @Test
    void aFailedReleaseHidesNeitherAResultNorAnException() {
        assertThatThrownBy(() -> fencegate.lock("a").run(lease -> {
                    other.inspect().revoke(lease.number());
                    throw new IOException("the job's own");
                }))
                .isInstanceOf(IOException.class)
                .hasNoSuppressedExceptions();

        int result = fencegate.lock("b").call(lease -> {
            proxy.close();
            return 42;
        });
        assertThat(result).isEqualTo(42);
    }

    @Test
    void aReleaseWhoseFirstAnswerWasLostIsNoLoss() {
        Lease lease = fencegate.lock("a").acquire();
        FaultProxy.Hold firstAttempt = proxy.hold(request -> request.contains("/release"));
        var unused = firstAttempt.caught().thenRunAsync(() -> {
            other.borrow(lease.token()).release();
            proxy.cutConnections();
        });

        lease.release();

        assertThat(lease.loss()).isEmpty();
        assertThat(other.lock("a").tryAcquire()).isPresent();
    }

    @Test
    void closingTheClientReleasesItsLeases() {
        fencegate.lock("x").acquire();

        fencegate.close();

        assertThat(other.lock("x").tryAcquire()).isPresent();
    }

    @Test
    @Tag("slow")
    void aLeaderThatIsCutOffIsDeposedBeforeTheNextIsElected() {
        List<String> story = new CopyOnWriteArrayList<>();
        Election clientA = fencegate
                .lock("leader")
                .owner("A")
                .ttl(TTL)
                .campaign(lease -> story.add("A elected"), () -> story.add("A deposed"));
        await().until(() -> story.contains("A elected"));
        Election clientB = other.lock("leader")
                .owner("B")
                .campaign(
                        lease -> {
                            boolean alone = !clientA.isLeader();
                            await().until(() -> story.contains("A deposed"));
                            story.add(alone ? "B elected" : "B elected beside A");
                            new CountDownLatch(1).await();
                        },
                        () -> story.add("B deposed"));
        assertThat(clientB.leader().map(LeaseInfo::owner)).contains("A");

        proxy.hang();
        await().until(() -> story.contains("B elected"));
        assertThat(List.of(clientA.isLeader(), clientB.isLeader())).containsExactly(false, true);
        proxy.resume();
        clientB.close();

        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(story)
                        .containsExactly("A elected", "A deposed", "B elected", "B deposed", "A elected"));
    }

    @Test
    void onlyASuccessIsKeptAndOnlyItsFirstNameCountedFromTheGrant() {
        LockRequest job = fencegate.lock("job", "output").keepFor(Duration.ofMinutes(1));
        assertThatThrownBy(() -> job.run(lease -> {
                    throw new IOException("failed");
                }))
                .hasMessage("failed");
        assertThat(fencegate.inspect().leases("").leases()).isEmpty();

        assertThat(job.tryRun(lease -> Threads.sleep(Duration.ofMillis(500)))).isTrue();

        assertThat(fencegate.inspect().leases("").leases()).singleElement().satisfies(kept -> {
            assertThat(kept.names()).containsExactly("job");
            assertThat(kept.expiresInMs()).isLessThanOrEqualTo(59_500);
        });
        assertThat(job.tryRun(lease -> {})).isFalse();
    }

    @Test
    @Tag("slow")
    void aProxysTooManyRequestsIsRetriedAfterTheTimeThatItNames() {
        try (FaultProxy limiter = new FaultProxy(server.uri());
                Fencegate limited = Fencegate.connect(limiter.http())) {
            limiter.answer("POST /v1/leases ", 429, "", "Retry-After: 1").once();
            limiter.answer("POST /v1/leases/release", 429, "", "Retry-After: 1").once();
            long start = System.nanoTime();

            limited.lock("job").keepFor(Duration.ofHours(1)).run(lease -> {});

            assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofSeconds(2));
            assertThat(fencegate.inspect().leases("").leases()).singleElement().matches(LeaseInfo::kept);
        }
    }
}
