package io.github.stormproof.storm;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Storm's exceptions quote a multilang child's standard error, output and tracebacks. Those may hold anything, so
 * they stay in Storm's log, and a span gets only the type and message of the child's exception.
 */
final class ChildWords {
    private static final String REPORTED = "Shell Process Exception: ";
    /** Storm's last words of its own, before it quotes the child. */
    private static final Pattern QUOTE = Pattern.compile("(" + REPORTED + ")|(exitCode:\\S*), errorString:"
            + "|(Pipe to subprocess seems to be broken!)(?s:.*?Serializer Exception:)?|(Error when launching multilang subprocess)"
            + "|(json\\.parser\\.ParseException)");
    private static final Pattern HEADLINE = Pattern.compile(
            "(?:Exception in thread \".*?\" |Uncaught )?((?:[\\w.$]*(?:Error|Exception)(?: \\[\\w+])?|panic)(?:: .*)?)");
    private static final Pattern FRAME = Pattern.compile("\\s+at |goroutine \\d+ ");
    private static final Pattern GROUP = Pattern.compile(" {2}\\| (\\S.*)");
    /** pystorm goes on with the tuple's values. */
    private static final Pattern PYSTORM = Pattern.compile("^Python (\\S+) raised.*");

    private ChildWords() {}

    /** Returns an exception's text without what it quotes of a child. */
    static String leaveOut(String text) {
        Matcher quote = QUOTE.matcher(text);
        if (!quote.find()) {
            return text;
        }
        int group = 1;
        while (quote.group(group) == null) {
            group++;
        }
        String storms = text.substring(0, quote.end(group));
        String words = text.substring(quote.end()).strip();
        String exception = exceptionIn(words.lines().toList()).strip();
        if (storms.endsWith(REPORTED)) {
            return storms + (exception.isEmpty() ? PYSTORM.matcher(firstLine(words)).replaceFirst("$1") : exception);
        }
        // On standard error nothing shows where a message ends and other output begins.
        return exception.isEmpty() ? storms : storms + " " + firstLine(exception);
    }

    private static String firstLine(String text) {
        return text.lines().findFirst().orElse("");
    }

    private static String exceptionIn(List<String> lines) {
        for (int i = lines.size() - 1; i >= 0; i--) {
            String line = lines.get(i);
            if (line.endsWith("Traceback (most recent call last):") && !line.strip().startsWith("|")) {
                return afterPythonsFrames(lines.subList(i + 1, lines.size()));
            }
        }
        return beforeFrames(lines);
    }

    private static String afterPythonsFrames(List<String> lines) {
        for (int i = 0; i < lines.size(); i++) {
            Matcher group = GROUP.matcher(lines.get(i));
            if (group.matches()) {
                return group.group(1);
            } else if (!lines.get(i).startsWith(" ")) {
                return String.join("\n", lines.subList(i, lines.size()));
            }
        }
        return "";
    }

    /** Going back, a message may hold lines that look like headlines, and frames end it. */
    private static String beforeFrames(List<String> lines) {
        String exception = "";
        int end = 0;
        for (int i = lines.size() - 1; i >= 0; i--) {
            Matcher headline = HEADLINE.matcher(lines.get(i));
            boolean frame = FRAME.matcher(lines.get(i)).lookingAt();
            if (headline.matches()) {
                exception = headline.group(1) + "\n" + String.join("\n", lines.subList(i + 1, Math.max(i + 1, end)));
            } else if (!exception.isEmpty() && (frame || lines.get(i).isEmpty())) {
                break;
            } else if (frame) {
                end = i;
            }
        }
        return exception;
    }
}
