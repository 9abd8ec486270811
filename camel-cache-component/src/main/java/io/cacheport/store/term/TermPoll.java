package io.cacheport.store.term;

import io.cacheport.shard.ClusterView;
import io.cacheport.shard.TermRecord;
import io.cacheport.store.ClusterLink;
import io.cacheport.store.RetryLater;
import io.cacheport.store.StoreException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What all the present members say of a shard.
 *
 * @param members who they are, as a {@link ClusterView} names them
 * @param present how many of them hold data
 * @param size how many may hold data, present or not
 * @param isWitnessed whether a database has answered too, which forgets servers that have gone
 * @param promised the greatest term that any had promised before it was asked
 * @param known what each knows of the shard
 */
public record TermPoll(long members, int present, int size, boolean isWitnessed, long promised, Set<TermRecord> known) {
    /**
     * Asks every member.
     *
     * @throws RetryLater if one does not answer, does not admit the same side, or is still merging what it held when it was cut off
     * @throws StoreException if one keeps shards in a way that can't work
     */
    public static TermPoll take(ClusterLink cluster, TermRegistry.Inquiry inquiry) {
        ClusterLink.Answers answers = cluster.askEveryMember(inquiry);
        int size = 0;
        long promised = 0;
        Set<TermRecord> known = new HashSet<>();
        for (Supplier<TermRegistry.Statement> answer : Stream.concat(
                        answers.statements().stream(), Stream.ofNullable(answers.witness()))
                .toList()) {
            TermRegistry.Statement statement = answer.get();
            if (statement.isMerging()) {
                throw new RetryLater("a server that was cut off is rejoining");
            }
            if (statement.mapFault() != null) {
                throw new StoreException(StoreException.Kind.MISCONFIGURED, statement.mapFault());
            }
            if (statement.admittedSide() != answers.members()) {
                throw new RetryLater("the servers do not agree yet that they may serve");
            }
            size = Math.max(size, statement.size());
            promised = Math.max(promised, statement.promised());
            known.addAll(statement.known());
        }
        return new TermPoll(
                answers.members(), answers.statements().size(), size, answers.witness() != null, promised, known);
    }

    /** Returns this poll with the caller's own record of the shard added. */
    TermPoll and(TermRecord own) {
        return new TermPoll(
                members,
                present,
                size,
                isWitnessed,
                promised,
                Stream.concat(known.stream(), Stream.of(own)).collect(Collectors.toSet()));
    }

    /** Whether every member is back that may hold a copy of the shard. */
    public boolean isWhole() {
        return present >= size
                && (isWitnessed || present >= TermRecord.latestOf(known).members());
    }
}
