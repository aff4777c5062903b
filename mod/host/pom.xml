<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>maidlink</groupId>
    <artifactId>maidlink-mod</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>host</artifactId>
  <description>The stand-in for a Minecraft server, which loads the built jar, and the tools for the list of members.</description>

  <dependencies>
    <dependency>
      <groupId>maidlink</groupId>
      <artifactId>stubs</artifactId>
      <version>${revision}</version>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <outputFile>../target/stand-in-host.jar</outputFile>
          <transformers>
            <!-- Log4j needs its classes for Java 9 and later. -->
            <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
              <manifestEntries>
                <Multi-Release>true</Multi-Release>
              </manifestEntries>
            </transformer>
          </transformers>
          <filters>
            <filter>
              <artifact>*:*</artifact>
              <excludes>
                <exclude>**/module-info.class</exclude>
                <exclude>META-INF/MANIFEST.MF</exclude>
              </excludes>
            </filter>
          </filters>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
