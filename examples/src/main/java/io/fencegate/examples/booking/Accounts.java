package io.fencegate.examples.booking;

import java.util.Map;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;

/** Fencing in a database: each row keeps the newest token number that has touched it. */
@Repository
public class Accounts {
    private final JdbcClient database;

    Accounts(JdbcClient database) {
        this.database = database;
    }

    /** Raises the row's fence, and then reads it. */
    public long claim(String account, long token) {
        requireOneRow(
                database.sql("UPDATE account SET fence = ? WHERE name = ? AND fence <= ?")
                        .params(token, account, token)
                        .update(),
                account);
        return balance(account);
    }

    public long balance(String account) {
        return database.sql("SELECT balance FROM account WHERE name = ?")
                .param(account)
                .query(Long.class)
                .single();
    }

    @Transactional
    public void save(Map<String, Long> balances, long token) {
        balances.forEach((account, balance) -> requireOneRow(
                database.sql("UPDATE account SET balance = ? WHERE name = ? AND fence = ?")
                        .params(balance, account, token)
                        .update(),
                account));
    }

    private static void requireOneRow(int changed, String account) {
        if (changed != 1) {
            throw new ConcurrencyFailureException(
                    "The account " + account + " is unknown, or a newer token has touched it");
        }
    }
}
