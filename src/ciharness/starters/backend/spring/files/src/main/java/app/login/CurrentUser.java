package app.login;

import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

/** Who sent the request that is being handled. */
@Component
public class CurrentUser {
    private static final String USER_ID = "userId";
    private final HttpServletRequest request;
    private final Users users;

    CurrentUser(HttpServletRequest request, Users users) {
        this.request = request;
        this.users = users;
    }

    public User get() {
        return find().orElseThrow(() -> new ResponseStatusException(HttpStatus.UNAUTHORIZED, "Please log in."));
    }

    public User requireRole(String... roles) {
        User user = get();
        if (!List.of(roles).contains(user.role())) {
            throw new ResponseStatusException(HttpStatus.FORBIDDEN, "Your role may not do this.");
        }
        return user;
    }

    Optional<User> find() {
        return Optional.ofNullable(request.getSession(false))
                .map(session -> (Long) session.getAttribute(USER_ID))
                .flatMap(users::find);
    }

    void logIn(User user) {
        logOut();
        request.getSession().setAttribute(USER_ID, user.id());
    }

    void logOut() {
        if (request.getSession(false) != null) request.getSession().invalidate();
    }
}
