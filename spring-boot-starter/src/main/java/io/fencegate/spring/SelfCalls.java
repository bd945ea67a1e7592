package io.fencegate.spring;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;

/** Finds, in a class file, the calls that an object makes on itself. They do not pass through its proxy. */
final class SelfCalls extends BasicInterpreter {
    /** The object itself. A field or parameter of the same class may be the proxy, so the class alone says nothing. */
    private static final BasicValue THIS = new BasicValue(Type.getObjectType("this"));

    private static final int MAJOR_VERSION_OFFSET = 7;

    /** Each method is its name and descriptor. */
    record Call(String caller, String callee) {}

    private final boolean inner;
    private final Set<String> callees = new LinkedHashSet<>();

    private SelfCalls(boolean inner) {
        super(Opcodes.ASM9);
        this.inner = inner;
    }

    static String signature(Method method) {
        return method.getName() + Type.getMethodDescriptor(method);
    }

    /** With {@code inner}, the object is the instance that encloses those of this class. */
    static List<Call> in(Class<?> type, boolean inner) {
        try (InputStream file = type.getResourceAsStream("/" + Type.getInternalName(type) + ".class")) {
            if (file == null) {
                return List.of();
            }
            byte[] bytes = file.readAllBytes();
            // ASM refuses versions that are newer than itself, although the instructions are the same.
            bytes[MAJOR_VERSION_OFFSET] = (byte) Math.min(bytes[MAJOR_VERSION_OFFSET], Opcodes.V17);
            ClassNode code = new ClassNode();
            new ClassReader(bytes).accept(code, ClassReader.SKIP_DEBUG);
            List<Call> calls = new ArrayList<>();
            for (MethodNode method : code.methods) {
                if ((method.access & Opcodes.ACC_BRIDGE) == 0) {
                    SelfCalls found = new SelfCalls(inner);
                    new Analyzer<>(found).analyze(code.name, method);
                    found.callees.forEach(callee -> calls.add(new Call(method.name + method.desc, callee)));
                }
            }
            return calls;
        } catch (IOException | AnalyzerException e) {
            throw new IllegalStateException("Cannot check the @Locked methods of " + type.getName(), e);
        }
    }

    @Override
    public BasicValue newParameterValue(boolean isInstanceMethod, int local, Type type) {
        return (isInstanceMethod && local == 0 && !inner) ? THIS : newValue(type);
    }

    @Override
    public BasicValue unaryOperation(AbstractInsnNode instruction, BasicValue value) throws AnalyzerException {
        boolean enclosing = inner && instruction instanceof FieldInsnNode field && field.name.equals("this$0");
        boolean cast = instruction.getOpcode() == Opcodes.CHECKCAST && THIS.equals(value);
        return (enclosing || cast) ? THIS : super.unaryOperation(instruction, value);
    }

    @Override
    public BasicValue naryOperation(AbstractInsnNode instruction, List<? extends BasicValue> values)
            throws AnalyzerException {
        if (!values.isEmpty() && THIS.equals(values.get(0))) {
            if (instruction instanceof MethodInsnNode call && call.getOpcode() != Opcodes.INVOKESTATIC) {
                callees.add(call.name + call.desc);
            } else if (instruction instanceof InvokeDynamicInsnNode reference) {
                Stream.of(reference.bsmArgs)
                        .filter(Handle.class::isInstance)
                        .map(Handle.class::cast)
                        .forEach(method -> callees.add(method.getName() + method.getDesc()));
            }
        }
        return super.naryOperation(instruction, values);
    }

    @Override
    public BasicValue merge(BasicValue one, BasicValue other) {
        return (THIS.equals(one) || THIS.equals(other)) ? THIS : super.merge(one, other);
    }
}
