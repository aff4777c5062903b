<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>maidlink</groupId>
    <artifactId>maidlink-mod</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>core</artifactId>
  <description>All of the mod that knows nothing of Minecraft. It needs only the JDK, and the game's Gson.</description>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.11.4</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.msgpack</groupId>
      <artifactId>msgpack-core</artifactId>
      <version>0.9.9</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.java-websocket</groupId>
      <artifactId>Java-WebSocket</artifactId>
      <version>1.6.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>2.0.13</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- A small heap, so that a test of a limit fails if the limit lets memory grow. -->
          <argLine>-Xmx256m</argLine>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.pitest</groupId>
        <artifactId>pitest-maven</artifactId>
        <version>1.17.4</version>
        <dependencies>
          <dependency>
            <groupId>org.pitest</groupId>
            <artifactId>pitest-junit5-plugin</artifactId>
            <version>1.2.1</version>
          </dependency>
        </dependencies>
        <configuration>
          <!-- Tests that wait for sockets and threads would take hours, so they and their classes are left out. -->
          <excludedGroups>slow</excludedGroups>
          <excludedClasses>*.Link,*.LinkDown,*.Dialer*,*.Diagnosis,*.Tls*,*.Trouble*,*.Receiver,*.Session</excludedClasses>
          <jvmArgs>-Drounds=600,-XX:+UseSerialGC,-Xmx1g</jvmArgs>
          <outputFormats>CSV,HTML</outputFormats>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
