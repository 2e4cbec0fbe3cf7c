<?xml version="1.0" encoding="UTF-8"?>
<!-- A module that uses every artifact. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>example</groupId>
    <artifactId>consumers</artifactId>
    <version>1</version>
  </parent>
  <artifactId>full</artifactId>

  <dependencies>
    <dependency>
      <groupId>example</groupId>
      <artifactId>light</artifactId>
      <version>1</version>
    </dependency>
    <dependency>
      <groupId>dev.fanfleet</groupId>
      <artifactId>fanfleet-oci-storage</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.fanfleet</groupId>
      <artifactId>fanfleet-testkit</artifactId>
    </dependency>
  </dependencies>
</project>
