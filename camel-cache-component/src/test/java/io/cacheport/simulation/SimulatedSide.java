package io.cacheport.simulation;

import io.cacheport.store.RetryLater;
import io.cacheport.store.roster.MajorityDecider;
import io.cacheport.store.roster.Peer;
import io.cacheport.store.roster.RosterReport;
import io.cacheport.store.roster.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The members that one lists, which its reports reach over the simulated network. */
record SimulatedSide(Scheduler scheduler, Network network, Member member, List<Member.Id> ids) implements Side {
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    @Override
    public long name() {
        return ids.stream()
                .mapToLong(each -> each.uuid().getLeastSignificantBits())
                .reduce(0, (a, b) -> a ^ b);
    }

    @Override
    public List<Peer> peers() {
        return ids.stream().map(id -> id.member().peer).toList();
    }

    @Override
    public boolean findsClosed(String address) {
        return false; // as if a server's machine always went with it
    }

    @Override
    public List<RosterReport> tell(RosterReport report) {
        if (scheduler.oneIn(10)) {
            scheduler.sleep(scheduler.between(10, 2000)); // a thread stalls between two steps of a change
        }
        Member.Id caller = member.id;
        List<RosterReport> answers = new ArrayList<>();
        for (Member.Id id : ids) {
            Member asked = id.member();
            network.send(member, id, () -> {
                if (asked.known.ids().contains(caller)) {
                    RosterReport answer =
                            ((MajorityDecider) asked.decider).learn(Network.copy(RosterReport.CODEC, report));
                    network.send(asked, caller, () -> answers.add(answer));
                }
            });
        }
        if (!scheduler.await(() -> answers.size() == ids.size(), TIMEOUT)) {
            throw new RetryLater("a member does not answer");
        }
        return answers;
    }
}
