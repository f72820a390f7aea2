<?xml version="1.0" encoding="UTF-8"?>
<!-- Log4j's own shutdown hook would silence the worker's. -->
<Configuration shutdownHook="disable">
  <Appenders>
    <File name="file" fileName="${sys:stormproof.example.logs}/worker-${sys:worker.port}.log">
      <PatternLayout charset="UTF-8" pattern="%d{HH:mm:ss.SSS} %p %c{1} [%t] %m%n"/>
    </File>
  </Appenders>
  <Loggers>
    <Logger name="org.apache.storm.shade" level="warn"/>
    <Root level="info">
      <AppenderRef ref="file"/>
    </Root>
  </Loggers>
</Configuration>
