package app.login;

import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class LoginController {
    record Credentials(@NotNull String username, @NotNull String password) {}

    record Me(User user) {}

    private final Users users;
    private final CurrentUser currentUser;

    LoginController(Users users, CurrentUser currentUser) {
        this.users = users;
        this.currentUser = currentUser;
    }

    @PostMapping("/api/login")
    Me logIn(@Valid @RequestBody Credentials credentials) {
        User user = users.authenticate(credentials.username(), credentials.password())
                .orElseThrow(() -> new ResponseStatusException(HttpStatus.UNAUTHORIZED, "Wrong username or password."));
        currentUser.logIn(user);
        return new Me(user);
    }

    @PostMapping("/api/logout")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void logOut() {
        currentUser.logOut();
    }

    @GetMapping("/api/me")
    Me me() {
        return new Me(currentUser.find().orElse(null));
    }
}
