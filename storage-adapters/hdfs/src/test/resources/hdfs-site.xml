<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- Makes a reader ask for block locations in mid-file, as it does past 1.25 GiB with the default. -->
  <property>
    <name>dfs.client.read.prefetch.size</name>
    <value>10485760</value>
  </property>
</configuration>
