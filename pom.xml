<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.cacheport</groupId>
  <artifactId>cacheport-parent</artifactId>
  <version>0.3.0</version>
  <packaging>pom</packaging>

  <name>Cacheport, for Apache Camel</name>
  <description>An exact lookup table for message flows</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <modules>
    <module>camel-cache-component</module>
    <module>src</module>
    <module>benchmarks</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>

    <archunit.version>1.5.1</archunit.version>
    <artemis.version>2.57.0</artemis.version>
    <assertj.version>3.27.6</assertj.version>
    <awaitility.version>4.4.0</awaitility.version>
    <camel.version>4.22.3</camel.version>
    <fastexcel.version>0.20.2</fastexcel.version>
    <errorprone.version>2.42.0</errorprone.version>
    <evalex.version>3.5.0</evalex.version>
    <hazelcast.version>5.7.0</hazelcast.version>
    <jqwik.version>1.9.3</jqwik.version>
    <json-schema-validator.version>2.0.8</json-schema-validator.version>
    <jspecify.version>1.0.1</jspecify.version>
    <junit.version>5.14.5</junit.version>
    <kafka.version>4.3.2</kafka.version>
    <micrometer.version>1.17.3</micrometer.version>
    <postgresql.version>42.7.15</postgresql.version>
    <slf4j.version>2.0.20</slf4j.version>
    <sqlite.version>3.54.1.0</sqlite.version>

    <errorprone.options>-XepDisableWarningsInGeneratedCode -XepExcludedPaths:.*/(generated|generated-sources)/.*</errorprone.options>
    <format.files>**/java/**/*.java</format.files>
    <!-- Test JVMs are short-lived: the optimising compiler would cost them more than it gives back. -->
    <test.jvm>-XX:TieredStopAtLevel=1 -Xms1g -Xmx1g -XX:MetaspaceSize=256m</test.jvm>
    <!-- Tests wait for much of their time, so three JVMs are needed to keep two cores busy. -->
    <test.forks>3</test.forks>
    <test.skippedTags>slow</test.skippedTags>
  </properties>

  <dependencyManagement>
    <dependencies>
      <!-- First, so that it wins over the JUnit that other BOMs name. -->
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>${junit.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>org.apache.camel</groupId>
        <artifactId>camel-bom</artifactId>
        <version>${camel.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
      <dependency>
        <groupId>io.cacheport</groupId>
        <artifactId>camel-cache-component</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.apache.kafka</groupId>
        <artifactId>kafka-clients</artifactId>
        <version>${kafka.version}</version>
      </dependency>
      <!-- A whole broker, for the tests. It runs only with the clients of its own version. -->
      <dependency>
        <groupId>org.apache.kafka</groupId>
        <artifactId>kafka_2.13</artifactId>
        <version>${kafka.version}</version>
        <!-- Its YAML reader would replace the newer one in the server's jar. -->
        <exclusions>
          <exclusion>
            <groupId>com.fasterxml.jackson.dataformat</groupId>
            <artifactId>jackson-dataformat-yaml</artifactId>
          </exclusion>
        </exclusions>
      </dependency>
      <dependency>
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-api</artifactId>
        <version>${slf4j.version}</version>
      </dependency>
      <dependency>
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-simple</artifactId>
        <version>${slf4j.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>${jspecify.version}</version>
    </dependency>
    <!-- For @GuardedBy, which Error Prone checks. Nothing needs it at run time. -->
    <dependency>
      <groupId>com.google.errorprone</groupId>
      <artifactId>error_prone_annotations</artifactId>
      <version>${errorprone.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>${assertj.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>${awaitility.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>${archunit.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <argLine>${test.jvm} -XX:+UseSerialGC</argLine>
            <forkCount>${test.forks}</forkCount>
            <!-- This order starts the longest classes early, so that no fork waits long for the others. -->
            <runOrder>reversealphabetical</runOrder>
            <excludedGroups>${test.skippedTags}</excludedGroups>
          </configuration>
        </plugin>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>build-helper-maven-plugin</artifactId>
          <version>3.6.1</version>
          <executions>
            <!-- The library and the server each compile these. A test jar would be missing where tests are not compiled. -->
            <execution>
              <id>fixtures</id>
              <goals>
                <goal>add-test-source</goal>
              </goals>
              <configuration>
                <sources>
                  <source>../camel-cache-component/src/fixtures/java</source>
                </sources>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.2</version>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
          <configuration>
            <java>
              <includes>
                <include>${format.files}</include>
              </includes>
              <excludes>
                <exclude>**/generated/**</exclude>
                <exclude>**/target/**</exclude>
              </excludes>
              <palantirJavaFormat>
                <version>2.103.0</version>
              </palantirJavaFormat>
              <removeUnusedImports/>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- On for this pom alone. Each module formats its own files, and this one would do them all again. -->
    <profile>
      <id>top</id>
      <activation>
        <file>
          <exists>examples</exists>
        </file>
      </activation>
      <properties>
        <format.files>examples/**/*.java</format.files>
      </properties>
    </profile>
    <!-- Adds the tests that kill, split or take long. The server's module adds its *IT classes under the same name. -->
    <profile>
      <id>slow</id>
      <properties>
        <test.skippedTags/>
      </properties>
    </profile>
    <!-- On unless -Dquick is given, as the launcher does: users wait for a jar, not for our checks. -->
    <profile>
      <id>checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <showWarnings>true</showWarnings>
              <failOnWarning>true</failOnWarning>
              <compilerArgs>
                <!-- Left out: notes on other people's class files, and on Java serialisation, which nothing here uses. -->
                <arg>-Xlint:all,-processing,-classfile,-path,-serial</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>-Xplugin:ErrorProne ${errorprone.options} -Xep:NullAway:ERROR -XepOpt:NullAway:OnlyNullMarked=true</arg>
              </compilerArgs>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>${errorprone.version}</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs>
                    <arg>-Xlint:all,-processing,-classfile,-path,-serial</arg>
                    <arg>-XDcompilePolicy=simple</arg>
                    <arg>--should-stop=ifError=FLOW</arg>
                    <arg>-Xplugin:ErrorProne ${errorprone.options} -Xep:NullAway:OFF -XepOpt:NullAway:OnlyNullMarked=true</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
