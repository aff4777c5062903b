<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>maidlink</groupId>
    <artifactId>maidlink-mod</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>stubs</artifactId>
  <description>
    Our own small versions of the game's classes. The mod is compiled against them, and the stand-in host runs
    them. They are never shipped. Only the members in game-members.txt claim to match the real game.
  </description>

  <dependencies>
    <dependency>
      <groupId>net.neoforged</groupId>
      <artifactId>bus</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-api</artifactId>
    </dependency>
  </dependencies>
</project>
