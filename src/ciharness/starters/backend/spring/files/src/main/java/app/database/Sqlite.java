package app.database;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Set;
import javax.sql.DataSource;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteErrorCode;

/**
 * Makes SQLite's driver act like the others. Left alone it stores times as epoch milliseconds or in a text form that
 * does not compare with SQLite's own, binds decimals as text, and reports broken constraints as unknown errors.
 */
final class Sqlite {
    private static final String DATE_TIME = "yyyy-MM-dd HH:mm:ss";
    private static final Set<Class<?>> ADAPTED = Set.of(Connection.class, Statement.class, PreparedStatement.class);

    private Sqlite() {}

    static DataSource dataSource(String url) {
        var config = new SQLiteConfig();
        config.enforceForeignKeys(true);
        config.setBusyTimeout(30_000);
        // A transaction that reads first and then writes would fail at once, not wait, if another is writing.
        config.setTransactionMode(SQLiteConfig.TransactionMode.IMMEDIATE);
        config.setDateStringFormat(DATE_TIME);
        var source = new SQLiteDataSource(config);
        source.setUrl(url);
        return (DataSource) adapt(DataSource.class, source);
    }

    private static Object adapt(Class<?> type, Object target) {
        return Proxy.newProxyInstance(Sqlite.class.getClassLoader(), new Class<?>[] {type},
                (proxy, method, args) -> method.getName().equals("equals") ? proxy == args[0] : call(target, method, args));
    }

    private static Object call(Object target, Method method, Object[] args) throws Throwable {
        if (target instanceof PreparedStatement statement && method.getName().startsWith("set") && args.length > 1) {
            Object stored = stored(args[1]);
            if (stored != args[1]) {
                statement.setObject((int) args[0], stored);
                return null;
            }
        }
        try {
            Object result = method.invoke(target, args);
            return ADAPTED.contains(method.getReturnType()) ? adapt(method.getReturnType(), result) : result;
        } catch (InvocationTargetException failure) {
            throw standard(failure.getCause());
        }
    }

    private static Object stored(Object value) {
        if (value instanceof LocalDateTime time) return time.format(DateTimeFormatter.ofPattern(DATE_TIME));
        if (value instanceof Timestamp time) return stored(time.toLocalDateTime());
        if (value instanceof Date date) return date.toString();
        if (value instanceof BigDecimal number) return number.doubleValue();
        return value;
    }

    private static Throwable standard(Throwable failure) {
        if (failure instanceof SQLException error && error.getErrorCode() == SQLiteErrorCode.SQLITE_CONSTRAINT.code) {
            String state = error.getMessage().contains("UNIQUE constraint") ? "23505" : "23000";
            return new SQLIntegrityConstraintViolationException(error.getMessage(), state, error);
        }
        return failure;
    }
}
