<?xml version="1.0" encoding="UTF-8"?>
<!-- The Hadoop shell does not start without this file. It is empty, as in a new installation. -->
<configuration/>
