<?xml version="1.0" encoding="UTF-8"?>
<!-- A module that has no storage. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>example</groupId>
    <artifactId>consumers</artifactId>
    <version>1</version>
  </parent>
  <artifactId>light</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.fanfleet</groupId>
      <artifactId>fanfleet-json</artifactId>
    </dependency>
  </dependencies>
</project>
