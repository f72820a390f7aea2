package io.github.stormproof.storm;

import java.lang.reflect.Field;

/** Reaches the few fields of Storm's for which it has no accessor. */
final class Privates {
    private Privates() {}

    static Object get(Class<?> type, String name, Object owner) {
        try {
            return field(type, name).get(owner);
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    static void set(Class<?> type, String name, Object owner, Object value) {
        try {
            field(type, name).set(owner, value);
        } catch (ReflectiveOperationException e) {
            throw unsupported(e);
        }
    }

    private static Field field(Class<?> type, String name) throws NoSuchFieldException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private static IllegalStateException unsupported(ReflectiveOperationException cause) {
        return new IllegalStateException("the stormproof recorder does not support this version of Storm", cause);
    }
}
