package app;

import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;

import org.junit.jupiter.api.Test;

class HealthTest extends ApiTest {
    @Test
    void answersOk() throws Exception {
        mvc.perform(get("/api/health")).andExpect(jsonPath("$.status").value("ok"));
    }
}
