<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.fencegate</groupId>
    <artifactId>fencegate-front-doors</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>fencegate-front-door-contract</artifactId>
  <description>What a front door must do, and what the server does for it.</description>

  <dependencies>
    <dependency>
      <groupId>io.fencegate</groupId>
      <artifactId>fencegate-storage-contract</artifactId>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty</groupId>
      <artifactId>jetty-server</artifactId>
      <!-- Not managed in the parent, so that the check on Spring Boot 3.5 gets Boot's Jetty, as its users do. -->
      <version>12.1.15</version>
    </dependency>
    <dependency>
      <groupId>io.fencegate</groupId>
      <artifactId>fencegate-gateway</artifactId>
    </dependency>
  </dependencies>
</project>
