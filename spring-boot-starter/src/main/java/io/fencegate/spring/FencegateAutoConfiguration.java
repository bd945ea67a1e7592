package io.fencegate.spring;

import io.fencegate.client.Fencegate;
import io.fencegate.client.RetryPolicy;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.Optional;
import org.springframework.aop.Advisor;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.StaticMethodMatcherPointcut;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.Ordered;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.util.function.SingletonSupplier;

/** The {@link Fencegate} client as a bean, and the machinery of {@link Locked}. */
@AutoConfiguration
@EnableConfigurationProperties(FencegateProperties.class)
@Import(FencegateAutoConfiguration.ProxyCreator.class)
public class FencegateAutoConfiguration {
    /** Inside {@code @Async}, authorisation and retries; outside transactions and caches, which come last by default. */
    public static final int ORDER = Ordered.LOWEST_PRECEDENCE - 1;

    @Bean
    @ConditionalOnMissingBean
    Fencegate fencegate(FencegateProperties properties) {
        FencegateProperties.Retry retry = properties.retry();
        Fencegate.Builder builder = Fencegate.builder(properties.url())
                .lockService(properties.lockUrl().isEmpty() ? properties.url() : properties.lockUrl())
                .timeout(properties.timeout())
                .retries(new RetryPolicy(retry.maxAttempts(), retry.firstDelay(), retry.maxDelay()));
        Optional.ofNullable(properties.apiKey()).ifPresent(builder::apiKey);
        Optional.ofNullable(properties.owner()).ifPresent(builder::owner);
        Optional.ofNullable(properties.caFile()).map(Path::of).ifPresent(builder::caFile);
        return builder.build();
    }

    @Bean
    @ConditionalOnMissingBean(name = "fencegateLockProvider")
    LockProvider fencegateLockProvider(Fencegate fencegate) {
        return new FencegateLockProvider(fencegate);
    }

    @Bean
    @ConditionalOnMissingBean
    LockKeyGenerator fencegateKeyGenerator(ConfigurableListableBeanFactory beans) {
        return new SpelKeyGenerator(beans, SingletonSupplier.of(() -> SpelKeyGenerator.conversionsOf(beans))::obtain);
    }

    @Bean
    @Lazy(false)
    LockedMethods fencegateLockedMethods(
            ConfigurableListableBeanFactory beans, FencegateProperties properties, LockKeyGenerator keys) {
        return new LockedMethods(beans, properties.lock(), keys);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor fencegateLockAdvisor(ObjectProvider<LockedMethods> methods) {
        StaticMethodMatcherPointcut annotated = new StaticMethodMatcherPointcut() {
            @Override
            public boolean matches(Method method, Class<?> beanClass) {
                return LockedMethod.isLocked(AopUtils.getMostSpecificMethod(method, beanClass));
            }
        };
        DefaultPointcutAdvisor advisor = new DefaultPointcutAdvisor(
                annotated, new LockInterceptor(SingletonSupplier.of(() -> methods.getObject())::obtain));
        advisor.setOrder(ORDER);
        return advisor;
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.transaction.ConfigurableTransactionManager")
    static class TransactionSupport {
        @Bean
        static CommitCheck fencegateCommitCheck() {
            return new CommitCheck();
        }
    }

    /** With {@code spring.aop.auto=false} nothing else may create proxies, and the annotation would be ignored. */
    static final class ProxyCreator implements ImportBeanDefinitionRegistrar {
        @Override
        public void registerBeanDefinitions(AnnotationMetadata importing, BeanDefinitionRegistry registry) {
            AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
        }
    }
}
