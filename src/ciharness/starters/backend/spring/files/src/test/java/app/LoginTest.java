package app;

import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import app.login.Users;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.http.MediaType;

class LoginTest extends ApiTest {
    @Test
    void aSessionLastsFromLoginToLogout(@Autowired Users users) throws Exception {
        users.create("tester", "right", "admin");

        String wrong = "{\"username\": \"tester\", \"password\": \"wrong\"}";
        mvc.perform(post("/api/login").contentType(MediaType.APPLICATION_JSON).content(wrong))
                .andExpect(status().isUnauthorized());
        var session = logIn("tester", "right");
        mvc.perform(get("/api/me").session(session)).andExpect(jsonPath("$.user.username").value("tester"));
        mvc.perform(post("/api/logout").session(session));
        mvc.perform(get("/api/me").session(session)).andExpect(jsonPath("$.user").isEmpty());
    }
}
