package io.cacheport.server.http;

/** Ends a request early, with an answer that says why. */
final class HttpRefusal extends RuntimeException {
    private final HttpReply reply;

    HttpRefusal(HttpReply reply) {
        super("Refused with status " + reply.status(), null, false, false);
        this.reply = reply;
    }

    HttpRefusal(int status, String reason) {
        this(HttpReply.error(status, reason));
    }

    HttpReply reply() {
        return reply;
    }
}
