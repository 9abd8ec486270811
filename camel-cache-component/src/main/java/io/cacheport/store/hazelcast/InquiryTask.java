package io.cacheport.store.hazelcast;

import io.cacheport.store.term.TermRegistry;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Carries an inquiry to a member's {@link TermRegistry}. */
final class InquiryTask extends MemberTask<TermRegistry.Inquiry> implements Callable<InquiryTask.Reply> {
    InquiryTask() {
        this(null);
    }

    InquiryTask(TermRegistry.@Nullable Inquiry inquiry) {
        super(TermRegistry.Inquiry.CODEC, inquiry);
    }

    @Override
    public Reply call() {
        return new Reply(HazelcastMembership.registryOf(member()).answer(value()));
    }

    static final class Reply extends Encoded<TermRegistry.Statement> {
        Reply() {
            this(null);
        }

        Reply(TermRegistry.@Nullable Statement statement) {
            super(TermRegistry.Statement.CODEC, statement);
        }
    }
}
