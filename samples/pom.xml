<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.fanfleet</groupId>
    <artifactId>fanfleet-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>fanfleet-samples</artifactId>
  <description>Runnable examples and benchmarks.</description>

  <properties>
    <module.name>dev.fanfleet.samples</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.fanfleet</groupId>
      <artifactId>fanfleet-oci-storage</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.fanfleet</groupId>
      <artifactId>fanfleet-accelerators</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.fanfleet</groupId>
      <artifactId>fanfleet-launch</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.fanfleet</groupId>
      <artifactId>fanfleet-testkit</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.fanfleet</groupId>
      <artifactId>fanfleet-testkit</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>${slf4j.version}</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
