package io.fencegate.spring;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.context.expression.MethodBasedEvaluationContext;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.core.convert.ConversionService;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.InlineList;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.ObjectUtils;

/** Evaluates the annotation's expressions, and converts each value with the application's ConversionService. */
final class SpelKeyGenerator implements LockKeyGenerator {
    private static final SpelExpressionParser PARSER = new SpelExpressionParser();
    private static final ParameterNameDiscoverer PARAMETER_NAMES = new DefaultParameterNameDiscoverer();

    /** The root object of an expression. */
    public record Root(String executionPath, Object target, Method method) {}

    private final ConfigurableBeanFactory beans;
    private final Supplier<ConversionService> conversions;
    private final ConcurrentMap<String, SpelExpression> parsed = new ConcurrentHashMap<>();

    SpelKeyGenerator(ConfigurableBeanFactory beans, Supplier<ConversionService> conversions) {
        this.beans = beans;
        this.conversions = conversions;
    }

    SpelExpression parse(String expression) {
        return parsed.computeIfAbsent(expression, PARSER::parseRaw);
    }

    @Override
    public List<String> keys(Locked annotation, Object target, Method method, @Nullable Object[] arguments) {
        String executionPath = method.getDeclaringClass().getName() + "." + method.getName();
        if (annotation.key().length == 0) {
            return List.of(executionPath);
        }
        var context = new MethodBasedEvaluationContext(
                new Root(executionPath, target, method), method, arguments, PARAMETER_NAMES);
        context.setBeanResolver(new BeanFactoryResolver(beans));
        context.setVariable("executionPath", executionPath);
        List<String> keys = new ArrayList<>();
        for (String source : annotation.key()) {
            SpelExpression expression = parse(source);
            requireOperands(expression.getAST(), new ExpressionState(context), source);
            Object value = expression.getValue(context);
            Collection<?> values = value instanceof Collection<?> many
                    ? many
                    : ObjectUtils.isArray(value)
                            ? Arrays.asList(ObjectUtils.toObjectArray(value))
                            : Collections.singleton(value);
            values.forEach(each -> keys.add(convert(present(each, source), source)));
        }
        return keys;
    }

    /** {@code 'account-' + #id} would otherwise give every caller with a null id the one key {@code account-null}. */
    private static void requireOperands(SpelNode node, ExpressionState state, String source) {
        for (int i = 0; (node instanceof OpPlus || node instanceof InlineList) && i < node.getChildCount(); i++) {
            SpelNode operand = node.getChild(i);
            if (operand instanceof OpPlus || node instanceof InlineList) {
                requireOperands(operand, state, source);
            } else if (!operand.toStringAST().equals("''")) {
                present(operand.getValue(state), source);
            }
        }
    }

    private static Object present(@Nullable Object value, String source) {
        Object unwrapped = ObjectUtils.unwrapOptional(value);
        if (unwrapped == null
                || (unwrapped instanceof CharSequence text && text.toString().isBlank())) {
            throw new IllegalArgumentException("The lock key " + source
                    + " is null or empty. A parameter's name needs javac -parameters; #p0 does not.");
        }
        return unwrapped;
    }

    /** There is no fallback to toString(): Object's own would give equal values different locks. */
    private String convert(Object value, String source) {
        ConversionService service = conversions.get();
        if (!service.canConvert(value.getClass(), String.class)) {
            throw new IllegalArgumentException("The lock key " + source + " is a "
                    + value.getClass().getName() + ". Use one of its properties, or register a Converter to String.");
        }
        return present(service.convert(value, String.class), source).toString();
    }

    /** The application's own ConversionService bean or else Boot's, with the application's converter beans. */
    static ConversionService conversionsOf(ListableBeanFactory beans) {
        return beans.getBeanProvider(ConversionService.class).getIfUnique(() -> {
            ApplicationConversionService service = new ApplicationConversionService();
            ApplicationConversionService.addBeans(service, beans);
            return service;
        });
    }
}
