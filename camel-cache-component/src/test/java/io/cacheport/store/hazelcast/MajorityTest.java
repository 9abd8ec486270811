package io.cacheport.store.hazelcast;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.cluster.Address;
import com.hazelcast.cluster.Member;
import com.hazelcast.cluster.impl.MemberImpl;
import com.hazelcast.version.MemberVersion;
import io.cacheport.store.Membership;
import io.cacheport.time.FakeClock;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class MajorityTest {
    private static Member member(int port, boolean local) {
        return new MemberImpl(
                new Address(InetAddress.getLoopbackAddress(), port), MemberVersion.UNKNOWN, local, UUID.randomUUID());
    }

    @Test
    void aMemberCountsForThreeSecondsAfterItsHeartbeatWhateverItsClockSaid() {
        FakeClock clock = new FakeClock(0);
        Majority majority = new Majority(2, Duration.ofSeconds(1), clock);
        List<Member> members = List.of(member(1, true), member(2, false), member(3, false));
        assertThat(majority.apply(members)).isFalse();

        majority.onHeartbeat(members.get(1), 0);
        clock.advance(Duration.ofMillis(2999));
        assertThat(majority.apply(members)).isTrue();
        clock.advance(Duration.ofMillis(1));
        assertThat(majority.apply(members)).isFalse();
    }

    @Test
    void heartbeatsThatAreReadAfterAFreezeDoNotHideIt() {
        FakeClock clock = new FakeClock(0);
        Majority majority = new Majority(2, Duration.ofSeconds(1), clock);
        Member other = member(2, false);
        majority.onHeartbeat(other, 0);
        long before = majority.lapses();

        clock.advance(Duration.ofSeconds(2));
        majority.onHeartbeat(other, 0);
        assertThat(majority.lapses()).isEqualTo(before).isNotEqualTo(Membership.LAPSED);
        clock.advance(Duration.ofSeconds(23));
        assertThat(majority.lapses()).isEqualTo(Membership.LAPSED);
        majority.onHeartbeat(other, 0);
        assertThat(majority.lapses()).isGreaterThan(before);
    }

    @Test
    void aLiteMemberMakesNoMajority() {
        Majority majority = new Majority(2, Duration.ofSeconds(1), new FakeClock(0));
        Member lite = new MemberImpl.Builder(new Address(InetAddress.getLoopbackAddress(), 2))
                .uuid(UUID.randomUUID())
                .version(MemberVersion.UNKNOWN)
                .liteMember(true)
                .build();
        majority.onHeartbeat(lite, 0);

        assertThat(majority.apply(List.of(member(1, true), lite))).isFalse();
        assertThat(majority.isReachedBy(List.of(member(1, true), lite))).isFalse();
        assertThat(majority.lapses()).isEqualTo(Membership.LAPSED);
    }
}
