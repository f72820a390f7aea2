package io.github.stormproof.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.apache.storm.multilang.JsonSerializer;
import org.apache.storm.multilang.NoOutputException;
import org.apache.storm.shade.net.minidev.json.parser.ParseException;
import org.junit.jupiter.api.Test;

class ChildWordsTest {
    private static final String TRACEBACK = "Traceback (most recent call last):\n  File \"secret.py\", line 3\nValueError: no price\n";

    @Test
    void aReportedErrorKeepsItsTypeAndMessage() {
        Map.of("Python ValueError raised while processing Tuple secret\n" + TRACEBACK + "in record 7\n", "ValueError: no price\nin record 7",
                "Python KeyError raised while processing Tuple secret\nNoneType: None", "KeyError",
                "TypeError: a\nb\n    at secret (b.js:1:7)", "TypeError: a\nb",
                "  + Exception Group Traceback (most recent call last):\n  |   File secret\n  | ExceptionGroup: two\n    | Traceback (most recent call last):",
                "ExceptionGroup: two",
                "no price\nsecret.rb:3:in `process'", "no price").forEach((words, kept) ->
                assertEquals("java.lang.Exception: Shell Process Exception: " + kept, Texts.error(new Exception("Shell Process Exception: " + words))));
    }

    @Test
    void aDeathKeepsOnlyTheExceptionFromStandardError() {
        Throwable death = new RuntimeException("pid:7, name:split exitCode:1, errorString:secret\n" + TRACEBACK + "secret\n ",
                new RuntimeException("Error when launching multilang subprocess\nsecret"));
        assertEquals("java.lang.RuntimeException: pid:7, name:split exitCode:1 ValueError: no price"
                + "; caused by java.lang.RuntimeException: Error when launching multilang subprocess", Texts.error(death));
    }

    @Test
    void strayOutputIsLeftOut() {
        JsonSerializer serializer = new JsonSerializer();
        serializer.initialize(OutputStream.nullOutputStream(), new ByteArrayInputStream("secret\n".getBytes(StandardCharsets.UTF_8)));
        Exception unfinished = assertThrows(NoOutputException.class, serializer::readShellMsg);
        for (Exception thrown : List.of(unfinished, new ParseException(0, ParseException.ERROR_UNEXPECTED_TOKEN, "secret"))) {
            assertTrue(thrown.toString().contains("secret"), thrown::toString);
            assertFalse(Texts.error(new RuntimeException(thrown)).contains("secret"), thrown::toString);
        }
    }
}
