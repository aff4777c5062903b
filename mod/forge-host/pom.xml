<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>maidlink</groupId>
    <artifactId>maidlink-mod</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>forge-host</artifactId>
  <description>
    The stubs and the stand-in, as Forge 1.20.1. Most of NeoForge's classes differ from Forge's only in their package, so
    they are moved there, also where this module's sources name them. This module has the classes that differ in more.
  </description>

  <!-- They are optional so that the Forge jar is compiled against their moved copies alone. -->
  <dependencies>
    <dependency>
      <groupId>maidlink</groupId>
      <artifactId>host</artifactId>
      <version>${revision}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <version>2.10</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.apache.logging.log4j</groupId>
      <artifactId>log4j-api</artifactId>
      <version>2.19.0</version>
      <optional>true</optional>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <relocations>
            <relocation>
              <pattern>net.neoforged.bus</pattern>
              <shadedPattern>net.minecraftforge.eventbus</shadedPattern>
              <excludes>
                <exclude>net.neoforged.bus.api.IEventBus</exclude>
              </excludes>
            </relocation>
            <relocation>
              <pattern>net.neoforged.fml</pattern>
              <shadedPattern>net.minecraftforge.fml</shadedPattern>
            </relocation>
            <relocation>
              <pattern>net.neoforged.neoforgespi</pattern>
              <shadedPattern>net.minecraftforge.forgespi</shadedPattern>
            </relocation>
            <relocation>
              <pattern>net.neoforged.neoforge</pattern>
              <shadedPattern>net.minecraftforge</shadedPattern>
              <excludes>
                <exclude>net.neoforged.neoforge.common.NeoForge</exclude>
              </excludes>
            </relocation>
          </relocations>
          <filters combine.children="append">
            <filter>
              <artifact>maidlink:stubs</artifact>
              <excludes>
                <exclude>**/DataResult.class</exclude>
                <exclude>**/LivingDamageEvent*</exclude>
                <exclude>**/event/tick/**</exclude>
              </excludes>
            </filter>
            <filter>
              <artifact>maidlink:host</artifact>
              <excludes>
                <exclude>**/Flavour.class</exclude>
              </excludes>
            </filter>
          </filters>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
