<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>maidlink</groupId>
    <artifactId>maidlink-mod</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>host</artifactId>
  <description>The stand-in for a Minecraft server, which loads the built jar, and the tools that write and check the jars.</description>

  <dependencies>
    <dependency>
      <groupId>maidlink</groupId>
      <artifactId>stubs</artifactId>
      <version>${revision}</version>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-commons</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <outputFile>../target/stand-in-host.jar</outputFile>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
