package io.cacheport.simulation;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Hazelcast's list of members with its partition table, as one side of a cluster has agreed on them. */
record MemberList(int version, List<Member.Id> ids, Map<String, Placement> placements) {
    /** Where a shard's copies are. It has no backup on a lone member, nor for a while after a member has gone. */
    record Placement(Member.Id owner, Member.Id backup) {
        @Override
        public String toString() {
            return owner + (backup == null ? "" : "+" + backup);
        }
    }

    /** Returns the list of a member that is alone, and so owns every shard. */
    static MemberList of(Member.Id only, List<String> shards) {
        Map<String, Placement> placements = new TreeMap<>();
        shards.forEach(shard -> placements.put(shard, new Placement(only, null)));
        return new MemberList(0, List.of(only), placements);
    }

    /** Returns this with other members. A backup replaces an owner that has gone; without one, the heir starts blank. */
    MemberList withMembers(List<Member.Id> present, Member.Id heir) {
        Map<String, Placement> next = new TreeMap<>();
        placements.forEach((shard, old) -> {
            Member.Id backup = old.backup != null && present.contains(old.backup) ? old.backup : null;
            if (!present.contains(old.owner)) {
                next.put(shard, new Placement(backup != null ? backup : heir, null));
            } else {
                next.put(shard, backup != null ? old : new Placement(old.owner, null));
            }
        });
        return new MemberList(version + 1, List.copyOf(present), next);
    }

    MemberList with(String shard, Placement placement) {
        Map<String, Placement> next = new TreeMap<>(placements);
        next.put(shard, placement);
        return new MemberList(version, ids, next);
    }

    List<Member> members() {
        return ids.stream().map(Member.Id::member).toList();
    }
}
