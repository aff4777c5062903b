package maidlink.text;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

public final class RecordingLog implements Log {
    public final List<String> lines = new CopyOnWriteArrayList<>();

    @Override
    public void debug(String line) {}

    @Override
    public void info(String line) {
        lines.add(line);
    }

    @Override
    public void warn(String line, Throwable error) {
        lines.add(line);
    }

    public long count(String part) {
        return lines.stream().filter(line -> line.contains(part)).count();
    }
}
