<!-- dev.sh passes these settings to Maven when MAVEN_MIRROR_URL is set. -->
<settings>
  <mirrors>
    <mirror>
      <id>mirror</id>
      <mirrorOf>*</mirrorOf>
      <url>${env.MAVEN_MIRROR_URL}</url>
    </mirror>
  </mirrors>
</settings>
