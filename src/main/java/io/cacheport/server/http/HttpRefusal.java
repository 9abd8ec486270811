package io.cacheport.server.http;

/** Ends a request early, with an answer that says why. */
final class HttpRefusal extends RuntimeException {
    private final HttpReply answer;

    HttpRefusal(HttpReply answer) {
        super("Refused with status " + answer.status(), null, false, false);
        this.answer = answer;
    }

    HttpRefusal(int status, String reason) {
        this(HttpReply.error(status, reason));
    }

    HttpReply answer() {
        return answer;
    }
}
