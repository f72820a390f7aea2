package io.github.stormproof.storm;

import java.io.Serializable;
import java.util.List;
import org.apache.storm.Thrift;
import org.apache.storm.generated.ComponentObject;
import org.apache.storm.generated.Grouping;
import org.apache.storm.grouping.CustomStreamGrouping;
import org.apache.storm.grouping.PartialKeyGrouping;
import org.apache.storm.spout.ISpout;
import org.apache.storm.spout.ShellSpout;
import org.apache.storm.task.IBolt;
import org.apache.storm.task.ShellBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.utils.Utils;

/** Brings the user's objects to life from each form in which a topology can hold them. */
final class Originals {
    private Originals() {}

    static ISpout spout(ComponentObject component) {
        return component.is_set_shell() ? new ShellSpout(component.get_shell()) : (ISpout) java(component);
    }

    static IBolt bolt(ComponentObject component) {
        return component.is_set_shell() ? new ShellBolt(component.get_shell()) : (IBolt) java(component);
    }

    private static Object java(ComponentObject component) {
        return component.is_set_java_object()
                ? Thrift.instantiateJavaObject(component.get_java_object())
                : Utils.javaDeserialize(component.get_serialized_java(), Serializable.class);
    }

    /** Runs no constructor, which may count on being in a worker. */
    static Class<?> type(ComponentObject component) {
        if (!component.is_set_java_object()) {
            return java(component).getClass();
        }
        try {
            return Class.forName(component.get_java_object().get_full_class_name(), false,
                    Thread.currentThread().getContextClassLoader());
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException(e);
        }
    }

    static CustomStreamGrouping grouping(Grouping custom) {
        return custom.is_set_custom_object()
                ? (CustomStreamGrouping) Thrift.instantiateJavaObject(custom.get_custom_object())
                : Utils.javaDeserialize(custom.get_custom_serialized(), CustomStreamGrouping.class);
    }

    /** Returns the key of a grouping that promises at most two tasks for each, or else no fields. */
    static List<String> partialKey(CustomStreamGrouping grouping) {
        if (grouping.getClass() != PartialKeyGrouping.class) {
            return List.of();
        }
        Object creator = Privates.get(PartialKeyGrouping.class, "assignmentCreator", grouping);
        Fields key = (Fields) Privates.get(PartialKeyGrouping.class, "fields", grouping);
        boolean twoTasks = creator.getClass() == PartialKeyGrouping.RandomTwoTaskAssignmentCreator.class;
        return twoTasks && key != null ? List.copyOf(key.toList()) : List.of();
    }
}
