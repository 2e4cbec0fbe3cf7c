<?xml version="1.0" encoding="UTF-8"?>
<!-- A project that knows Fanfleet only by its installed artifacts. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>consumer</artifactId>
  <version>1</version>

  <properties>
    <fanfleet.version>0.2.0</fanfleet.version>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.fanfleet</groupId>
      <artifactId>fanfleet-launch</artifactId>
      <version>${fanfleet.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <compilerArgs>
            <arg>-Xlint:all,-path</arg>
            <arg>-Werror</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Turns the default profile off, to show what launch alone brings. -->
    <profile>
      <id>light</id>
    </profile>
    <profile>
      <id>storage</id>
      <activation>
        <activeByDefault>true</activeByDefault>
      </activation>
      <dependencies>
        <dependency>
          <groupId>dev.fanfleet</groupId>
          <artifactId>fanfleet-oci-storage</artifactId>
          <version>${fanfleet.version}</version>
        </dependency>
        <dependency>
          <groupId>dev.fanfleet</groupId>
          <artifactId>fanfleet-testkit</artifactId>
          <version>${fanfleet.version}</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
