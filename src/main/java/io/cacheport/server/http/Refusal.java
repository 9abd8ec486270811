package io.cacheport.server.http;

/** Ends a request early, with an answer that says why. */
final class Refusal extends RuntimeException {
    private final Answer answer;

    Refusal(Answer answer) {
        super("Refused with status " + answer.status(), null, false, false);
        this.answer = answer;
    }

    Refusal(int status, String reason) {
        this(Answer.error(status, reason));
    }

    Answer answer() {
        return answer;
    }
}
