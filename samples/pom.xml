<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.fanfleet</groupId>
    <artifactId>fanfleet-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>fanfleet-samples</artifactId>
  <description>Runnable examples and benchmarks.</description>

  <properties>
    <module.name>dev.fanfleet.samples</module.name>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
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
      <groupId>dev.fanfleet</groupId>
      <artifactId>fanfleet-json</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-yaml</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
      <version>1.15.5</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>${slf4j.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Writes the class path that samples/run and the notebook use. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
