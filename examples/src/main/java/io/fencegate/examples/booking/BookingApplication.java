package io.fencegate.examples.booking;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Books one payment. Run it with {@code --fencegate.url=http://127.0.0.1:7400}. */
@SpringBootApplication
public class BookingApplication {
    public static void main(String[] arguments) {
        try (var application = SpringApplication.run(BookingApplication.class, arguments)) {
            application.getBean(Bookings.class).book("guest", "hotel", 30);
            System.out.println(
                    "The guest has " + application.getBean(Accounts.class).balance("guest") + " left");
        }
    }
}
