package app;

import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.web.servlet.AutoConfigureMockMvc;
import org.springframework.boot.test.autoconfigure.web.servlet.MockMvcPrint;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;
import org.springframework.http.MediaType;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.mock.web.MockHttpSession;
import org.springframework.test.web.servlet.MockMvc;

/** The whole app on a real database. All its subclasses share one start. */
@SpringBootTest
@AutoConfigureMockMvc(print = MockMvcPrint.NONE)
@Import(FirstRows.class)
public abstract class ApiTest {
    @Autowired protected MockMvc mvc;
    @Autowired protected JdbcClient jdbc;
    @Autowired protected ObjectMapper json;

    @AfterEach
    protected void restoreTables(@Autowired FirstRows firstRows) {
        firstRows.restore();
    }

    protected MockHttpSession logIn(String username, String password) throws Exception {
        String body = json.writeValueAsString(Map.of("username", username, "password", password));
        var result = mvc.perform(post("/api/login").contentType(MediaType.APPLICATION_JSON).content(body));
        return (MockHttpSession) result.andExpect(status().isOk()).andReturn().getRequest().getSession();
    }
}
