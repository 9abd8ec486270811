package io.cacheport.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cacheport.server.access.Role;
import io.cacheport.server.access.User;
import io.cacheport.server.access.Users;
import io.cacheport.value.Words;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.Base64;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What every request passes first. It keeps other sites' pages out, and finds out who is asking. */
final class AccessFilter implements Handler<RoutingContext> {
    private static final String USER = "cacheport.user";
    private static final int MOST_LOGINS_WAITING = 64;

    /** The one user of a server that has no users file. */
    private static final User ANYBODY = new User("", Role.ADMIN);

    private final @Nullable Users users;
    private final Pattern ownHost;
    private final WorkerExecutor hashing;
    private final Semaphore loginsWaiting = new Semaphore(MOST_LOGINS_WAITING);

    AccessFilter(Vertx vertx, String bind, @Nullable Users users) {
        this.users = users;
        this.ownHost = Pattern.compile(
                "(?i)(localhost|127(\\.\\d{1,3}){3}|\\[::1]|\\[(0:){7}1]|" + Pattern.quote(bind) + ")(:\\d+)?");
        this.hashing = vertx.createSharedWorkerExecutor("cacheport-login", 1);
    }

    /** Returns who sent a request that has passed, or null if it needed no login and gave none. */
    static @Nullable User user(RoutingContext request) {
        return request.get(USER);
    }

    /** Refuses a user whose own role is too low, whatever roles they have for single caches. */
    static void require(RoutingContext request, Role needed) {
        User user = loggedIn(request);
        if (!user.role().includes(needed)) {
            throw tooLow(user, needed);
        }
    }

    /** Refuses a user who has a role for no cache. */
    static void requireAnywhere(RoutingContext request, Role needed) {
        User user = loggedIn(request);
        if (!user.hasAnywhere(needed)) {
            throw tooLow(user, needed);
        }
    }

    /** The refusal does not name the role that the user has, which would tell a hidden cache from one that does not exist. */
    static void require(RoutingContext request, Role needed, String cache) {
        User user = loggedIn(request);
        if (!user.roleFor(cache).includes(needed)) {
            throw new HttpRefusal(
                    403,
                    "This takes the role " + needed + " for " + Words.quote(cache) + ", which " + user.name()
                            + " does not have");
        }
    }

    private static User loggedIn(RoutingContext request) {
        User user = user(request);
        if (user == null) {
            throw logInFirst();
        }
        return user;
    }

    private static HttpRefusal tooLow(User user, Role needed) {
        return new HttpRefusal(403, "This takes the role " + needed + ", but " + user.name() + " has " + user.role());
    }

    @Override
    public void handle(RoutingContext context) {
        HttpServerRequest request = context.request();
        String host = request.getHeader("Host");
        // Guards against DNS rebinding, where a page points its own name at this machine. Where there are users, such a
        // page would still have no login.
        if (users == null && host != null && !ownHost.matcher(host).matches()) {
            throw new HttpRefusal(
                    403, "This server has no users, so it answers only as localhost; start it with --users");
        }
        if (isFromAnotherSite(request, host)) {
            throw new HttpRefusal(403, "This server answers no page of another site");
        }
        if (users == null) {
            admit(context, ANYBODY);
        } else {
            logIn(context, users);
        }
    }

    /** A browser adds a login that it has stored to whatever any page asks of us, so a login is not enough. */
    private static boolean isFromAnotherSite(HttpServerRequest request, @Nullable String host) {
        String origin = request.getHeader("Origin");
        if (origin != null && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(host)) {
            return true;
        }
        String site = request.getHeader("Sec-Fetch-Site");
        boolean linkToConsole = request.method().equals(HttpMethod.GET)
                && "/".equals(request.path())
                && "document".equals(request.getHeader("Sec-Fetch-Dest"));
        return site != null && !site.equals("same-origin") && !site.equals("none") && !linkToConsole;
    }

    private void logIn(RoutingContext context, Users known) {
        String[] login = basicLogin(context.request().getHeader("Authorization"));
        if (login.length < 2) {
            if (!Operation.HEALTH.matches(context.normalizedPath())) {
                throw logInFirst();
            }
            context.next();
            return;
        }
        User recalled = known.recall(login[0], login[1]);
        if (recalled != null) {
            admit(context, recalled);
        } else if (loginsWaiting.tryAcquire()) {
            hashing.executeBlocking(() -> known.logIn(login[0], login[1]), false)
                    .onComplete(result -> {
                        loginsWaiting.release();
                        if (result.failed()) {
                            context.fail(result.cause());
                        } else if (result.result() == null) {
                            context.fail(logInFirst());
                        } else {
                            admit(context, result.result());
                        }
                    });
        } else {
            throw new HttpRefusal(HttpReply.tryAgain(429, "Too many logins wait to be checked; try again"));
        }
    }

    /** Returns the name and the password, or less if the header holds none. */
    private static String[] basicLogin(@Nullable String header) {
        String scheme = "Basic ";
        if (header == null || !header.regionMatches(true, 0, scheme, 0, scheme.length())) {
            return new String[0];
        }
        try {
            String encoded = header.substring(scheme.length()).strip();
            return new String(Base64.getDecoder().decode(encoded), UTF_8).split(":", 2);
        } catch (IllegalArgumentException e) {
            return new String[0];
        }
    }

    private static void admit(RoutingContext context, User user) {
        context.put(USER, user).next();
    }

    private static HttpRefusal logInFirst() {
        return new HttpRefusal(HttpReply.error(401, "Log in with a user's name and password")
                .with("WWW-Authenticate", "Basic realm=\"Cacheport\", charset=\"UTF-8\""));
    }
}
