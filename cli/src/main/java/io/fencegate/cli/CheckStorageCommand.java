package io.fencegate.cli;

import io.fencegate.server.Stores;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "check-storage",
        description = "Check that a store can be reached and fenced, as a gateway does when it starts.",
        defaultValueProvider = EnvironmentDefaults.class)
@SuppressWarnings("NullAway.Init") // picocli fills the fields in
final class CheckStorageCommand implements Runnable {
    @Mixin
    ServerOptions.Storage storage;

    @Mixin
    ServerOptions.S3Endpoint s3Endpoint;

    @Override
    public void run() {
        Stores.check(storage.location, s3Endpoint.url, storage.timeout, passed -> System.out.println("ok: " + passed));
        System.out.println(storage.location + " can be used.");
    }
}
