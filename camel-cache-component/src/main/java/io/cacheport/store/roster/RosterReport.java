package io.cacheport.store.roster;

import io.cacheport.shard.codec.Codec;
import io.cacheport.store.term.TermRegistry;
import java.util.List;

/** What members tell each other: the rosters that the sender knows, and what it knows of each shard's terms. */
public record RosterReport(Rosters rosters, List<TermRegistry.Inquiry> terms) {
    /** The report's form as bytes. */
    public static final Codec<RosterReport> CODEC = Codec.<RosterReport>of(
                    (out, report) -> {
                        Rosters.CODEC.write(out, report.rosters);
                        TermRegistry.Inquiry.CODEC.list().write(out, report.terms);
                    },
                    in -> new RosterReport(
                            Rosters.CODEC.read(in),
                            TermRegistry.Inquiry.CODEC.list().read(in)))
            .versioned();
}
