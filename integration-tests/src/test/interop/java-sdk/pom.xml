<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.fencegate.interop</groupId>
  <artifactId>java-sdk</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <description>The class path of the last AWS SDK that checks each ETag as an MD5.</description>

  <dependencies>
    <dependency>
      <groupId>software.amazon.awssdk</groupId>
      <artifactId>s3</artifactId>
      <version>2.29.52</version>
    </dependency>
  </dependencies>
</project>
