package io.cacheport.camel.kafka;

import io.cacheport.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices that a topic of one consumer has been deleted and made anew. The consumer itself would go on at its old offset.
 *
 * <p>An answer of the brokers is a lease on the topic's id. It runs from when the question was put, and is too short for a topic
 * to be deleted, made, filled and fetched from. While records flow, the next question is put before the lease ends, so that the
 * consumer does not wait. A topic is watched once its id is known, which is when one of its records has gone to a cache.
 *
 * <p>Only the polling thread uses it.
 */
final class TopicWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TopicWatch.class);
    private static final Duration LEASE = Duration.ofMillis(250);
    private static final Duration RENEWAL = Duration.ofMillis(200);
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private record Question(Future<Uuid> answer, long askedAt) {}

    private final Properties client;
    private final Clock clock;
    private final Map<String, Topic> topics = new HashMap<>();

    /** The new ids of topics that the consumer has yet to begin again. */
    private final Map<String, Uuid> madeAnew = new HashMap<>();

    private @Nullable Admin admin;

    /** Takes the properties of the consumer, which say how to reach the brokers. */
    TopicWatch(Properties client, Clock clock) {
        this.client = client;
        this.clock = clock;
    }

    TopicId idOf(String topic) {
        return topic(topic).id;
    }

    private Topic topic(String name) {
        return topics.computeIfAbsent(name, unused -> new Topic(name, null));
    }

    /** Returns whether records that have just been polled are known to belong to {@link #idOf} their topic. */
    boolean confirms(String topic, boolean hasGoneBack) {
        return topic(topic).confirm(hasGoneBack, PATIENCE);
    }

    /** Returns whether the consumer's offsets are those of an earlier topic. It waits for no brokers that have failed to answer. */
    boolean isMadeAnew(String name) {
        Topic topic = topic(name);
        return !topic.confirm(false, topic.hasFailed ? Duration.ZERO : PATIENCE) && madeAnew.containsKey(name);
    }

    boolean hasMadeAnew() {
        return !madeAnew.isEmpty();
    }

    /** Gives the topics that have been made anew their new ids, and returns their names. */
    Set<String> renew() {
        Set<String> names = Set.copyOf(madeAnew.keySet());
        madeAnew.forEach((name, id) -> topics.put(name, new Topic(name, id)));
        madeAnew.clear();
        return names;
    }

    private Admin admin() {
        if (admin == null) {
            admin = Admin.create(client);
        }
        return admin;
    }

    @Override
    public void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }

    private final class Topic {
        private final String name;
        private final TopicId id;
        private @Nullable Question answered;
        private @Nullable Question open;
        private boolean hasFailed;

        Topic(String name, @Nullable Uuid known) {
            this.name = name;
            this.id = new TopicId(name, client, known);
        }

        boolean confirm(boolean asksAgain, Duration patience) {
            if (id.known() == null) {
                return true;
            }
            if (asksAgain) {
                answered = null;
                open = null;
            }
            try {
                if (open != null && open.answer.isDone()) {
                    take(open, Duration.ZERO);
                }
                if (!madeAnew.containsKey(name) && !isYounger(answered, RENEWAL)) {
                    Question question = open != null && isYounger(open, LEASE) ? open : ask();
                    if (!isYounger(answered, LEASE)) {
                        take(question, patience);
                    }
                }
                return !madeAnew.containsKey(name);
            } catch (ExecutionException | TimeoutException | KafkaException e) {
                if (!hasFailed) {
                    LOG.warn("Records of {} wait until Kafka tells the topic's id again: {}", name, e.toString());
                }
                hasFailed = true;
                return false;
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return false;
            }
        }

        private boolean isYounger(@Nullable Question question, Duration age) {
            return question != null && clock.since(question.askedAt).compareTo(age) < 0;
        }

        private Question ask() {
            Admin brokers = admin();
            long now = clock.nanos();
            Question question = new Question(TopicId.ask(brokers, name), now);
            open = question;
            return question;
        }

        private void take(Question question, Duration patience)
                throws ExecutionException, TimeoutException, InterruptedException {
            Uuid told;
            try {
                told = question.answer.get(patience.toMillis(), TimeUnit.MILLISECONDS);
            } finally {
                open = question.answer.isDone() ? null : question;
            }
            answered = question;
            hasFailed = false;
            if (!told.equals(id.known())) {
                madeAnew.put(name, told);
            }
        }
    }
}
