package io.fencegate.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.fencegate.testing.Api;
import io.fencegate.testing.FaultProxy;
import io.fencegate.testing.Scratch;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A gateway whose lock service runs apart, behind a proxy that can fail. */
class SeparateGatewayTest {
    @AutoClose
    private final FencegateServer locks =
            FencegateServer.start(new Settings().listen("127.0.0.1:0").locks("memory"));

    @AutoClose
    private final FaultProxy proxy = new FaultProxy(locks.uri());

    private static FencegateServer gateway(URI... lockServices) {
        return FencegateServer.start(new Settings()
                .listen("127.0.0.1:0")
                .storage(Scratch.folder().toString())
                .lockService(List.of(lockServices), null, null));
    }

    @ParameterizedTest
    @CsvSource({"401,Fencegate-Problem: unauthorized", "404,Server: a proxy", "201,Content-Type: text/html"})
    void editsLeaveALockServiceThatAnswersWrongly(int status, String header) {
        try (FencegateServer gateway = gateway(proxy.http(), locks.uri())) {
            proxy.answer("POST /v1/leases ", status, "", header);
            Api api = new Api(gateway.uri());

            Api.Answer first = api.post(Api.file("log") + "?append", "x");

            assertThat(first.outcome()).isEqualTo("503 unavailable");
            assertThat(first.text()).doesNotContain(proxy.address());
            api.post(Api.file("log") + "?append", "x").expect(200);
        }
    }
}
