package app.expenses;

import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.GeneratedKeyHolder;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.*;

@RestController
@RequestMapping("/api/expenses")
class ExpenseController {
    record Expense(Long id, @NotBlank String title, @NotNull BigDecimal amount, @NotNull LocalDate spentOn, LocalDateTime savedAt) {}

    private final JdbcClient jdbc;

    ExpenseController(JdbcClient jdbc) {
        this.jdbc = jdbc;
    }

    @GetMapping
    List<Expense> list() {
        return jdbc.sql("SELECT * FROM expenses ORDER BY id").query(Expense.class).list();
    }

    /** It reads before it writes, which is what makes SQLite refuse a second writer. */
    @PostMapping
    @Transactional
    Map<String, Long> add(@Valid @RequestBody Expense expense) {
        long category = jdbc.sql("SELECT MIN(id) FROM categories").query(Long.class).single();
        var key = new GeneratedKeyHolder();
        jdbc.sql("INSERT INTO expenses (title, amount, spent_on, saved_at, category_id) VALUES (?, ?, ?, ?, ?)")
                .params(expense.title(), expense.amount(), expense.spentOn(), LocalDateTime.now(), category)
                .update(key, "id");
        return Map.of("id", key.getKey().longValue());
    }
}
