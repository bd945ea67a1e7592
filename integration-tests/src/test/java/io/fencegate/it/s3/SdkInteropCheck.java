package io.fencegate.it.s3;

import io.fencegate.testing.DirectStore;

/** AWS's SDKs, which put the bucket into the host's name unless the endpoint is an IP address. */
class SdkInteropCheck extends InteropCheck {
    private static final String ARGUMENTS = " ${ROOT%%/*} ${ROOT#*/}files/ source/large";

    private static void java(DirectStore.Kind kind, String endpoint, String host) {
        Job job = Job.of("""
                echo "127.0.0.1 localhost ${ROOT%%/*}.localhost" >hosts
                fencegate run --lock files/ --s3 -- java -XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=hosts \
                -cp "$TOOLS/java-sdk/*" $JOBS/java-sdk/Transfers.java""" + ARGUMENTS);
        check(
                kind,
                job.at(endpoint),
                "host: " + host + "\nsame bytes: true\nsame bytes: true",
                "files/in-parts",
                "files/whole");
    }

    private static void javascript(DirectStore.Kind kind, String endpoint, String host) {
        Job job = Job.of("""
                cp $JOBS/javascript-sdk/* .
                ln -s $TOOLS/javascript-sdk/node_modules .
                fencegate run --lock files/ --s3 -- node --import ./localhost.mjs transfers.mjs""" + ARGUMENTS);
        check(kind, job.at(endpoint), """
                same bytes: true
                host: HOST
                PUT: 200
                GET: 200 sizes, attachment; filename="Größen.pdf"
                GET: 200 sizes, attachment; filename*=UTF-8''Gr%C3%B6%C3%9Fen.pdf""".replace("HOST", host), "files/in-parts", "files/report.pdf");
    }

    @OnEveryStore
    void sdkForJavaInPathStyle(DirectStore.Kind kind) {
        java(kind, "127.0.0.1", "127.0.0.1");
    }

    @OnEveryStore
    void sdkForJavaVirtualHosted(DirectStore.Kind kind) {
        java(kind, "localhost", "BUCKET.localhost");
    }

    @OnEveryStore
    void sdkForJavascriptInPathStyle(DirectStore.Kind kind) {
        javascript(kind, "127.0.0.1", "127.0.0.1");
    }

    @OnEveryStore
    void sdkForJavascriptVirtualHosted(DirectStore.Kind kind) {
        javascript(kind, "localhost", "BUCKET.localhost");
    }
}
