<?xml version="1.0" encoding="UTF-8"?>
<!-- Only lists the libraries of Spark 4, which .ci/with-spark resolves. It is no module of the build. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.dorislite</groupId>
  <artifactId>spark4-client</artifactId>
  <version>1</version>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>4.1.4</version>
    </dependency>
  </dependencies>
</project>
