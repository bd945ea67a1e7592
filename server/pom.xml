<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.fencegate</groupId>
    <artifactId>fencegate-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>fencegate-server</artifactId>
  <description>The lock service and the gateway behind one HTTP server.</description>

  <dependencies>
    <dependency>
      <groupId>io.fencegate</groupId>
      <artifactId>fencegate-lock-service</artifactId>
    </dependency>
    <dependency>
      <groupId>io.fencegate</groupId>
      <artifactId>fencegate-gateway</artifactId>
    </dependency>
    <dependency>
      <groupId>io.fencegate</groupId>
      <artifactId>fencegate-front-door-v1</artifactId>
    </dependency>
    <dependency>
      <groupId>io.github.resilience4j</groupId>
      <artifactId>resilience4j-circuitbreaker</artifactId>
      <version>2.4.0</version>
    </dependency>
    <dependency>
      <groupId>io.github.resilience4j</groupId>
      <artifactId>resilience4j-bulkhead</artifactId>
      <version>2.4.0</version>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
      <version>1.18.0</version>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
      <version>1.87</version>
    </dependency>
    <dependency>
      <groupId>io.fencegate</groupId>
      <artifactId>fencegate-storage-local</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>com.fasterxml.jackson.dataformat</groupId>
          <artifactId>jackson-dataformat-yaml</artifactId>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>io.fencegate</groupId>
          <artifactId>fencegate-test-support</artifactId>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>io.fencegate</groupId>
          <artifactId>fencegate-storage-s3</artifactId>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>io.fencegate</groupId>
          <artifactId>fencegate-storage-hdfs</artifactId>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
