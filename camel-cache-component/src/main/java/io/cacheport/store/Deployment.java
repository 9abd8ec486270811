package io.cacheport.store;

/** Whether a server has others beside it, as far as its tables must know. Each kind of {@link Store} has its own answers. */
public sealed interface Deployment {
    /** Throws {@link StoreException} once the store has stopped. */
    void checkRunning();

    /** Returns the name under which all the servers hold their shards in a database: the first that any has proposed. */
    String agreeOnName(String proposed);

    /** Whether no other server goes by that name. */
    boolean isLastServer();

    /** A server with no cluster. */
    final class Lone implements Deployment {
        static final String STOPPED = "the caches have been stopped";

        private volatile boolean isStopped;

        boolean isRunning() {
            return !isStopped;
        }

        void stop() {
            isStopped = true;
        }

        @Override
        public void checkRunning() {
            if (isStopped) {
                throw Retries.unreachable(STOPPED, null);
            }
        }

        @Override
        public String agreeOnName(String proposed) {
            return proposed;
        }

        @Override
        public boolean isLastServer() {
            return true;
        }
    }

    /** A member or a client of a cluster. */
    record Clustered(ClusterLink link, Retries retries) implements Deployment {
        @Override
        public void checkRunning() {
            if (!link.isRunning()) {
                throw Retries.unreachable(Retries.SHUT_DOWN, null);
            }
        }

        @Override
        public String agreeOnName(String proposed) {
            return retries.call(() -> link.agreeOnName(proposed));
        }

        @Override
        public boolean isLastServer() {
            return link.isRunning() && link.members() == 1;
        }
    }
}
