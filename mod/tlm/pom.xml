<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>maidlink</groupId>
    <artifactId>maidlink-mod</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>tlm</artifactId>
  <packaging>pom</packaging>
  <description>The glue for Touhou Little Maid. Each loader's module compiles it, so here it is only formatted.</description>
</project>
