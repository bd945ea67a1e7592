package io.fencegate.spring;

import static java.util.Objects.requireNonNull;

import io.fencegate.client.LockBusyException;
import io.fencegate.protocol.LockName;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;

/** Takes the lock, calls the method, and releases once its work, its transaction and its future are all done. A lock that was lost meanwhile fails the call. */
record LockInterceptor(Supplier<LockedMethods> methods) implements MethodInterceptor {
    private static final boolean HAS_TRANSACTIONS = ClassUtils.isPresent(
            "org.springframework.transaction.support.TransactionSynchronizationManager",
            LockInterceptor.class.getClassLoader());

    @Override
    public @Nullable Object invoke(MethodInvocation call) throws Throwable {
        Object target = requireNonNull(call.getThis());
        LockedMethod locked =
                methods.get().of(call.getMethod(), ClassUtils.getUserClass(AopUtils.getTargetClass(target)));
        List<LockName> names =
                locked.names(methods.get().keys().keys(locked.annotation, target, locked.method, call.getArguments()));
        List<HeldLock> holds;
        try {
            holds = HeldLock.enter(methods.get().providerOf(locked), names, locked::request);
        } catch (LockBusyException busy) {
            return whenBusy(locked, call, busy);
        }
        HeldLock own =
                Optional.of(holds.get(holds.size() - 1)).filter(HeldLock::isNew).orElse(null);
        int commits = holds.get(0).commits();
        boolean succeeded = false;
        LockProvider.Lock outer = CurrentLock.swap(holds.get(holds.size() - 1).lock);
        try {
            Object result = call.proceed();
            if (result instanceof CompletionStage<?> work
                    && locked.method.getReturnType().isAssignableFrom(CompletableFuture.class)) {
                result = untilDone(work, holds, own);
            } else if (!locked.transactional || holds.get(0).commits() == commits) {
                // After the method's own checked commit, an exception would make its caller repeat work that is done.
                verify(holds, own);
            }
            succeeded = true;
            return result;
        } finally {
            CurrentLock.swap(outer);
            exit(holds, own, succeeded);
        }
    }

    private static void verify(List<HeldLock> holds, @Nullable HeldLock own) {
        holds.forEach(HeldLock::requireHeld);
        if (own != null) {
            own.verifyAfterWork();
        }
    }

    private static void exit(List<HeldLock> holds, @Nullable HeldLock own, boolean succeeded) {
        Consumer<Boolean> exit = rolledBack -> {
            if (own != null && (rolledBack || !succeeded)) {
                own.lock.cancelKeep();
            }
            holds.forEach(HeldLock::exit);
        };
        if (HAS_TRANSACTIONS) {
            Transactions.afterCallersTransaction(exit);
        } else {
            exit.accept(false);
        }
    }

    private static @Nullable Object whenBusy(LockedMethod locked, MethodInvocation call, LockBusyException busy)
            throws Throwable {
        Method fallback = locked.fallback;
        if (fallback != null) {
            // Through the proxy, so that its own authorisation and transaction apply. A private one can have none.
            Object bean = ((ProxyMethodInvocation) call).getProxy();
            Method onProxy = ClassUtils.getInterfaceMethodIfPossible(fallback, bean.getClass());
            if (LockedMethod.canBeIntercepted(fallback)
                    && onProxy.getDeclaringClass().isInstance(bean)) {
                return AopUtils.invokeJoinpointUsingReflection(bean, onProxy, call.getArguments());
            }
            locked.requirePlainFallback(fallback);
            return AopUtils.invokeJoinpointUsingReflection(call.getThis(), fallback, call.getArguments());
        }
        if (locked.annotation.whenBusy() == Locked.WhenBusy.SKIP || locked.isCalledByScheduler()) {
            return locked.nothing();
        }
        throw busy;
    }

    /** The caller gets a future of its own: cancelling that stops no work, so it must not release the lock. */
    private static CompletableFuture<?> untilDone(
            CompletionStage<?> work, List<HeldLock> holds, @Nullable HeldLock own) {
        holds.forEach(HeldLock::retain);
        return work.thenApply(value -> {
                    verify(holds, own);
                    return value;
                })
                .whenComplete((value, failure) -> {
                    if (failure != null && own != null) {
                        own.lock.cancelKeep();
                    }
                    holds.forEach(HeldLock::release);
                })
                .toCompletableFuture()
                .copy();
    }
}
