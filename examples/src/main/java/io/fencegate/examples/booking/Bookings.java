package io.fencegate.examples.booking;

import io.fencegate.spring.CurrentLock;
import io.fencegate.spring.MultiKeyLocked;
import java.util.Map;
import org.springframework.stereotype.Service;

@Service
public class Bookings {
    private final Accounts accounts;

    Bookings(Accounts accounts) {
        this.accounts = accounts;
    }

    @MultiKeyLocked(
            value = {"#from", "#to"},
            prefix = "accounts/",
            waitUpTo = "10s")
    public void book(String from, String to, long amount) {
        long token = CurrentLock.number();
        long payer = accounts.claim(from, token);
        long payee = accounts.claim(to, token);
        if (from.equals(to) || amount <= 0 || payer < amount) {
            throw new IllegalArgumentException(from + " cannot pay " + amount + " to " + to);
        }
        // However long this thread stalls here, the database refuses its write once a newer token has claimed a row.
        accounts.save(Map.of(from, payer - amount, to, payee + amount), token);
    }
}
