<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>maidlink</groupId>
    <artifactId>maidlink-mod</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>neoforge</artifactId>
  <description>NeoForge's thin part. With the glue and the core, it is a jar that users install.</description>

  <dependencies>
    <dependency>
      <groupId>maidlink</groupId>
      <artifactId>core</artifactId>
      <version>${revision}</version>
    </dependency>
    <dependency>
      <groupId>maidlink</groupId>
      <artifactId>stubs</artifactId>
      <version>${revision}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <filtering>true</filtering>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compileSourceRoots>${basedir}/src/main/java,${basedir}/../tlm/src/main/java</compileSourceRoots>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <outputFile>../target/maidlink-neoforge-1.21.1-${revision}.jar</outputFile>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
