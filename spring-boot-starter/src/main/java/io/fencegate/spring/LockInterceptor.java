package io.fencegate.spring;

import static java.util.Objects.requireNonNull;

import io.fencegate.client.LockBusyException;
import io.fencegate.protocol.LockName;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ClassUtils;

/** Takes the lock, calls the method, and releases once its work, its transaction and its future are all done. */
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
        List<Hold> holds;
        try {
            holds = Hold.enter(methods.get().providerOf(locked), names, locked::request);
        } catch (LockBusyException busy) {
            if (locked.fallback != null) {
                return AopUtils.invokeJoinpointUsingReflection(target, locked.fallback, call.getArguments());
            }
            if (locked.annotation.whenBusy() == Locked.WhenBusy.SKIP) {
                return locked.nothing();
            }
            throw busy;
        }
        LockProvider.Lock outer = CurrentLock.swap(holds.get(holds.size() - 1).lock);
        try {
            Object result = call.proceed();
            return result instanceof CompletionStage<?> work
                            && locked.method.getReturnType().isAssignableFrom(CompletableFuture.class)
                    ? untilDone(work, holds)
                    : result;
        } finally {
            CurrentLock.swap(outer);
            Runnable exit = () -> holds.forEach(Hold::exit);
            if (HAS_TRANSACTIONS) {
                Transactions.afterCallersTransaction(exit);
            } else {
                exit.run();
            }
        }
    }

    /** The caller gets a future of its own: cancelling that stops no work, so it must not release the lock. */
    private static CompletableFuture<?> untilDone(CompletionStage<?> work, List<Hold> holds) {
        holds.forEach(Hold::retain);
        return work.whenComplete((value, failure) -> holds.forEach(Hold::release))
                .toCompletableFuture()
                .copy();
    }
}
