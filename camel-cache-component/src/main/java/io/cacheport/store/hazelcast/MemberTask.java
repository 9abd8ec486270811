package io.cacheport.store.hazelcast;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceAware;
import io.cacheport.shard.codec.Codec;
import org.jspecify.annotations.Nullable;

/**
 * A value that is sent to a member to be worked on there.
 *
 * @param <T> the type of the value
 */
public abstract class MemberTask<T> extends Encoded<T> implements HazelcastInstanceAware {
    /** The name of the Hazelcast executor that runs the tasks that are not entry processors. */
    static final String EXECUTOR = "cacheport";

    private @Nullable HazelcastInstance member;

    protected MemberTask(Codec<T> codec, @Nullable T value) {
        super(codec, value);
    }

    protected final HazelcastInstance member() {
        return requireNonNull(member);
    }

    @Override
    public final void setHazelcastInstance(HazelcastInstance member) {
        this.member = member;
    }
}
