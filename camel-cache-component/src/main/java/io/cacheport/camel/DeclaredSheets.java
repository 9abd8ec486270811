package io.cacheport.camel;

import io.cacheport.sheet.Sheet;
import io.cacheport.sheet.SheetException;
import io.cacheport.value.Words;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** The sheets that a component has been given, by name. Once Camel runs, giving another changes the cache. */
final class DeclaredSheets {
    private record AtLocation(String location, String name) {}

    private final CacheComponent component;
    private final Map<String, Sheet> byName = new ConcurrentSkipListMap<>();

    /** What each endpoint's file last held. A route that starts again must not undo a later {@code addSheet}. */
    private final Map<AtLocation, Sheet> lastRead = new ConcurrentHashMap<>();

    /** The names of the caches that ran before the last stop. Until the next start, their sheets may be replaced. */
    private final Set<String> stopped = ConcurrentHashMap.newKeySet();

    /** A change may take long, and holds up only the next of its own cache. */
    private final Map<String, Object> locks = new ConcurrentHashMap<>();

    DeclaredSheets(CacheComponent component) {
        this.component = component;
    }

    Set<String> names() {
        return byName.keySet();
    }

    Collection<Sheet> all() {
        return byName.values().stream().map(this::toRun).toList();
    }

    /**
     * Returns the sheet of a name.
     *
     * @throws SheetException if there is none
     */
    Sheet of(String name) {
        Sheet sheet = byName.get(name);
        if (sheet == null) {
            throw new SheetException(List.of("Cache " + Words.quote(name) + " has no sheet; "
                    + (byName.isEmpty() ? "" : Words.didYouMean(name, names()) + " If not, ")
                    + "add ?sheet=file:" + name
                    + ".json to one of its endpoints, or set the component's sheets option"));
        }
        return toRun(sheet);
    }

    /** The option {@code persist} may be set after a sheet has been given, so it is applied only when the sheet is used. */
    private Sheet toRun(Sheet sheet) {
        return component.isPersist() || !sheet.isPersistent() ? sheet : sheet.inMemory();
    }

    /** Takes the sheets that an endpoint of a cache names. Their caches start when they are first used. */
    void declare(String name, String location) {
        List<Sheet> found = SheetFiles.read(component.getCamelContext(), location);
        if (found.stream().noneMatch(sheet -> sheet.name().equals(name))) {
            throw new SheetException(List.of(location + ": the sheet is for " + found + ", but the endpoint is for "
                    + Words.quote(name) + "; give both the same name"));
        }
        for (Sheet sheet : found) {
            AtLocation at = new AtLocation(location, sheet.name());
            if (!sheet.equals(lastRead.get(at)) || stopped.contains(sheet.name())) {
                add(sheet, false, false);
                lastRead.put(at, sheet);
            }
        }
    }

    /**
     * Takes a sheet.
     *
     * @param again whether to put it in force even if it is the one that was last given
     * @param starts whether a new cache starts at once, if Camel runs
     */
    void add(Sheet sheet, boolean again, boolean starts) {
        String name = sheet.name();
        synchronized (lockOf(name)) {
            if (stopped.remove(name)) {
                byName.remove(name);
            }
            Sheet before = byName.get(name);
            ComponentRuntime running = runtime();
            if (before == null) {
                if (running != null && starts) {
                    running.change(toRun(sheet), false);
                }
            } else if (running != null && (again || !before.equals(sheet))) {
                running.change(toRun(sheet), false);
            } else if (!before.equals(sheet)) {
                throw new SheetException(
                        List.of("Two different sheets are named " + Words.quote(name) + "; rename one of them"));
            }
            byName.put(name, sheet);
        }
    }

    SheetPreview preview(Sheet sheet) {
        synchronized (lockOf(sheet.name())) {
            return new SheetPreview(component.running().change(toRun(sheet), true));
        }
    }

    void remove(String name) {
        synchronized (lockOf(name)) {
            of(name);
            ComponentRuntime running = component.runningOrNull();
            if (running != null) {
                running.remove(name, () -> byName.remove(name));
            }
            byName.remove(name);
            lastRead.keySet().removeIf(at -> at.name.equals(name));
        }
    }

    private @Nullable ComponentRuntime runtime() {
        ComponentRuntime running = component.runningOrNull();
        return running != null && component.getCamelContext().isStarted() ? running : null;
    }

    private Object lockOf(String name) {
        return locks.computeIfAbsent(name, unused -> new Object());
    }

    void noteStart() {
        stopped.clear();
    }

    void noteStop() {
        stopped.addAll(names());
    }
}
