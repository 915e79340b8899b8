package app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import java.math.BigDecimal;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.MediaType;
import org.springframework.mock.web.MockHttpSession;

class Req01ExpensesTest extends ApiTest {
    @Value("${app.login.required}") boolean loginRequired;

    @RepeatedTest(2)
    void savesOnceIntoRestoredTables() throws Exception {
        mvc.perform(get("/api/expenses")).andExpect(status().is(loginRequired ? 401 : 200));
        var session = loginRequired ? logIn("admin", "admin123") : new MockHttpSession();
        var save = post("/api/expenses").session(session).contentType(MediaType.APPLICATION_JSON);

        mvc.perform(save.content("{\"title\": \"午饭\", \"amount\": 12.5, \"spentOn\": \"2026-12-03\"}"))
                .andExpect(jsonPath("$.id").isNumber());
        mvc.perform(get("/api/expenses").session(session))
                .andExpect(jsonPath("$[0].title").value("午饭"))
                .andExpect(jsonPath("$[0].amount").value(12.5))
                .andExpect(jsonPath("$[0].spentOn").value("2026-12-03"));
        mvc.perform(save).andExpect(status().isConflict());
        mvc.perform(save.content("{}")).andExpect(status().isBadRequest());
        assertThat(jdbc.sql("DELETE FROM categories WHERE name = '早餐'").update()).isOne();
    }

    @Test
    void storesDatesAsSqlWritesThem() {
        var time = LocalDateTime.parse("2026-12-03T10:20:30");
        String insert = "INSERT INTO expenses (title, amount, spent_on, saved_at) VALUES (?, 1.25, ?, ?)";
        jdbc.sql(insert).params("java.time", time.toLocalDate(), time).update();
        jdbc.sql(insert).params("java.sql", Date.valueOf(time.toLocalDate()), Timestamp.valueOf(time)).update();

        String same = "SELECT saved_at FROM expenses WHERE spent_on = '2026-12-03' AND saved_at = '2026-12-03 10:20:30'";
        assertThat(jdbc.sql(same).query(LocalDateTime.class).list()).containsExactly(time, time);
        var above = jdbc.sql("SELECT COUNT(*) FROM expenses HAVING SUM(amount) > ?").param(new BigDecimal("2.4"));
        assertThat(above.query(Long.class).list()).containsExactly(2L);
    }
}
