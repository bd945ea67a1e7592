package io.fencegate.spring;

import io.fencegate.client.Fencegate;
import io.fencegate.client.Lease;
import io.fencegate.client.LockRequest;
import java.time.Duration;
import java.util.Optional;

/** Locks as Fencegate leases. */
record FencegateLockProvider(Fencegate fencegate) implements LockProvider {
    @Override
    public Lock acquire(Request request) {
        LockRequest lock = fencegate
                .lock(request.names())
                .ttl(request.ttl())
                .waitUpTo(request.waitUpTo())
                .keepFor(request.keepFor());
        lock = switch (request.mode()) {
            case EXCLUSIVE -> lock;
            case SHARED -> lock.shared();
            case SEMAPHORE -> lock.permits(request.permits());
        };
        Duration refresh = request.refresh();
        if (refresh != null) {
            lock = refresh.isZero() ? lock.withoutRenewal() : lock.renewEvery(refresh);
        }
        return new LeaseLock(lock.acquire());
    }

    private record LeaseLock(Lease held) implements Lock {
        @Override
        public long number() {
            return held.number();
        }

        @Override
        public boolean isHeld() {
            return held.isHeld();
        }

        @Override
        public Optional<Lease> lease() {
            return Optional.of(held);
        }

        @Override
        public void verify() {
            held.verify();
        }

        @Override
        public void cancelKeep() {
            held.cancelKeep();
        }

        @Override
        public void release() {
            held.close();
        }
    }
}
