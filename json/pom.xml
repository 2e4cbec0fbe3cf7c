<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.fanfleet</groupId>
    <artifactId>fanfleet-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>fanfleet-json</artifactId>
  <description>Descriptions, plans and results as JSON or YAML.</description>

  <properties>
    <module.name>dev.fanfleet.json</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.fanfleet</groupId>
      <artifactId>fanfleet-launch</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <version>${jackson.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.fanfleet</groupId>
      <artifactId>fanfleet-oci-storage</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-yaml</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>dev.fanfleet</groupId>
      <artifactId>fanfleet-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.networknt</groupId>
      <artifactId>json-schema-validator</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
