package io.cacheport.value;

import java.io.Serial;
import java.io.Serializable;
import java.util.AbstractMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A caller's own map, which makes only the values that are asked for by name. Any other use turns it into an ordinary map, so
 * it may be changed, and is serialised as that. Like any map, it may be read by several threads.
 *
 * <p>Its subclasses are public, so that an expression can call their methods by reflection.
 */
public abstract class LazyMap<K extends @Nullable Object, V extends @Nullable Object> extends AbstractMap<K, V>
        implements Serializable {
    @Serial
    private static final long serialVersionUID = 1;

    private transient volatile @Nullable Map<K, V> whole;

    /** For subclasses. */
    protected LazyMap() {}

    /**
     * Returns a value without making the map, or null to have the map asked. A new value that can be changed in place must
     * come from the map, so that it is the same object each time.
     */
    protected abstract @Nullable V peek(@Nullable Object key);

    /** Makes the ordinary map. It is called once. */
    protected abstract Map<K, V> make();

    @Override
    public @Nullable V get(@Nullable Object key) {
        V value = whole == null ? peek(key) : null;
        return value != null ? value : whole().get(key);
    }

    @Override
    public boolean containsKey(@Nullable Object key) {
        return whole().containsKey(key);
    }

    @Override
    public @Nullable V put(K key, V value) {
        return whole().put(key, value);
    }

    @Override
    public Set<Entry<K, V>> entrySet() {
        return whole().entrySet();
    }

    private synchronized Map<K, V> whole() {
        Map<K, V> made = whole;
        if (made == null) {
            made = make();
            whole = made;
        }
        return made;
    }

    /** Returns what is serialised in its place. */
    @Serial
    protected final Object writeReplace() {
        return whole();
    }
}
