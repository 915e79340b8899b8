package app.login;

import jakarta.annotation.PostConstruct;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.security.crypto.bcrypt.BCryptPasswordEncoder;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.stereotype.Service;

@Service
public class Users {
    private final PasswordEncoder passwords = new BCryptPasswordEncoder();
    private final JdbcClient jdbc;
    private final LoginProperties login;

    Users(JdbcClient jdbc, LoginProperties login) {
        this.jdbc = jdbc;
        this.login = login;
    }

    public void create(String username, String password, String role) {
        jdbc.sql("INSERT INTO users (username, password_hash, role) VALUES (?, ?, ?)")
                .params(username, passwords.encode(password), role)
                .update();
    }

    public Optional<User> find(long id) {
        return jdbc.sql("SELECT id, username, role FROM users WHERE id = ?").param(id).query(User.class).optional();
    }

    Optional<User> authenticate(String username, String password) {
        record Stored(long id, String passwordHash) {}
        return jdbc.sql("SELECT id, password_hash FROM users WHERE username = ?")
                .param(username)
                .query(Stored.class)
                .optional()
                .filter(stored -> passwords.matches(password, stored.passwordHash()))
                .flatMap(stored -> find(stored.id()));
    }

    @PostConstruct
    void createFirstAccounts() {
        if (login.required() && jdbc.sql("SELECT COUNT(*) FROM users").query(Long.class).single() == 0) {
            login.firstAccounts().forEach(account -> create(account.username(), account.password(), account.role()));
        }
    }
}
