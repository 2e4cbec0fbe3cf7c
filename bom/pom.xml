<?xml version="1.0" encoding="UTF-8"?>
<!-- It has no parent, whose versions of other libraries would then be imported too. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.fanfleet</groupId>
  <artifactId>fanfleet-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <description>One version for all of Fanfleet's artifacts.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.fanfleet</groupId>
        <artifactId>fanfleet-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.fanfleet</groupId>
        <artifactId>fanfleet-accelerators</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.fanfleet</groupId>
        <artifactId>fanfleet-launch</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.fanfleet</groupId>
        <artifactId>fanfleet-oci-storage</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.fanfleet</groupId>
        <artifactId>fanfleet-json</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.fanfleet</groupId>
        <artifactId>fanfleet-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.2.0</version>
      </plugin>
      <!-- Named so that "mvn spotless:apply" finds the plugin here too. -->
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
