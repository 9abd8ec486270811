package io.cacheport.camel.kafka;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Takes the calls that poll, commit or give up partitions through a {@link CommitGate}. It is a dynamic proxy because the
 * methods of {@link Consumer} differ between Kafka's versions.
 */
final class GatedConsumer implements InvocationHandler {
    private static final Object[] NO_ARGUMENTS = {};

    private final Consumer<?, ?> consumer;
    private final CommitGate gate;
    private final Runnable onClose;
    private volatile boolean isClosed;

    private GatedConsumer(Consumer<?, ?> consumer, CommitGate gate, Runnable onClose) {
        this.consumer = consumer;
        this.gate = gate;
        this.onClose = onClose;
    }

    static Consumer<?, ?> of(Consumer<?, ?> consumer, CommitGate gate, Runnable onClose) {
        return (Consumer<?, ?>) Proxy.newProxyInstance(
                Consumer.class.getClassLoader(),
                new Class<?>[] {Consumer.class},
                new GatedConsumer(consumer, gate, onClose));
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] given) throws Throwable {
        @Nullable Object[] arguments = given == null ? NO_ARGUMENTS : given;
        if (method.getName().equals("equals")) {
            return proxy == arguments[0];
        }
        if (isClosed) {
            return pass(method, arguments);
        }
        switch (method.getName()) {
            case "poll" -> {
                if (arguments[0] instanceof Duration timeout) {
                    return gate.poll(timeout);
                }
            }
            case "commitSync" -> {
                gate.commitSync(offsets(arguments), find(Duration.class, arguments));
                return null;
            }
            case "commitAsync" -> {
                gate.commitAsync(offsets(arguments), find(OffsetCommitCallback.class, arguments));
                return null;
            }
            case "subscribe" -> {
                if (arguments.length == 2 && arguments[1] instanceof ConsumerRebalanceListener listener) {
                    arguments[1] = new Rebalances(listener);
                }
            }
            case "unsubscribe" -> gate.leave();
            case "close" -> {
                close(method, arguments);
                return null;
            }
            default -> {}
        }
        return pass(method, arguments);
    }

    /** Closing may revoke partitions, and the commits that Camel then asks for must still go through the gate. */
    private void close(Method close, @Nullable Object[] arguments) throws Throwable {
        try {
            gate.leave();
        } finally {
            try {
                pass(close, arguments);
            } finally {
                isClosed = true;
                onClose.run();
                KafkaDeliveries.POLLED.remove();
            }
        }
    }

    private @Nullable Object pass(Method method, @Nullable Object[] arguments) throws Throwable {
        try {
            return method.invoke(consumer, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    @SuppressWarnings("unchecked")
    private Map<TopicPartition, OffsetAndMetadata> offsets(@Nullable Object[] arguments) {
        Map<?, ?> given = find(Map.class, arguments);
        return given != null ? (Map<TopicPartition, OffsetAndMetadata>) given : gate.positions();
    }

    private static <T> @Nullable T find(Class<T> type, @Nullable Object[] arguments) {
        for (Object argument : arguments) {
            if (type.isInstance(argument)) {
                return type.cast(argument);
            }
        }
        return null;
    }

    private final class Rebalances implements ConsumerRebalanceListener {
        private final ConsumerRebalanceListener listener;

        Rebalances(ConsumerRebalanceListener listener) {
            this.listener = listener;
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            gate.forget(partitions);
            listener.onPartitionsAssigned(partitions);
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            try {
                listener.onPartitionsRevoked(partitions);
            } finally {
                gate.revoke(partitions);
            }
        }

        @Override
        public void onPartitionsLost(Collection<TopicPartition> partitions) {
            try {
                listener.onPartitionsLost(partitions);
            } finally {
                gate.forget(partitions);
            }
        }
    }
}
