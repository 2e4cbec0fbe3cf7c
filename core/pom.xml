<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.fanfleet</groupId>
    <artifactId>fanfleet-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>fanfleet-core</artifactId>
  <description>The words that every module shares: shells, sizes, mounts, events and errors.</description>

  <properties>
    <module.name>dev.fanfleet.core</module.name>
  </properties>
</project>
