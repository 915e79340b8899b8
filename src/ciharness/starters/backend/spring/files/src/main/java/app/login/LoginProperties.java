package app.login;

import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

@ConfigurationProperties("app.login")
record LoginProperties(boolean required, @DefaultValue List<Account> firstAccounts) {
    record Account(String username, String password, String role) {}
}
