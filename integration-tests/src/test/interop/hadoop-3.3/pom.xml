<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.fencegate.interop</groupId>
  <artifactId>hadoop-3.3</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <description>The class path of a Hadoop whose S3A uses version 1 of the AWS SDK.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-common</artifactId>
      <version>3.3.6</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-aws</artifactId>
      <version>3.3.6</version>
    </dependency>
  </dependencies>
</project>
