#!/usr/bin/env bash
# Sets up, runs or tests the back end, each in one JVM. Nothing that other sources left in target/ takes effect.
set -euo pipefail
cd "$(dirname "$0")"
bin=${JAVA_HOME:+$JAVA_HOME/bin/}
# In any other locale Java cannot open a path that is not ASCII.
[[ $(locale charmap 2>/dev/null) == UTF-8 ]] || export LC_ALL=C.UTF-8

maven() {
  mvn --batch-mode --no-transfer-progress ${MAVEN_MIRROR_URL:+--global-settings .mvn/mirror.xml} "$@"
}

setup() {
  rm -rf target/run
  maven dependency:build-classpath -DincludeScope=runtime -Dmdep.outputFile=target/classpath.txt
}

# The classes are reused only while the sources equal the copy that they were compiled from.
compile() {
  diff -r src/main/java target/run/sources >/dev/null 2>&1 && return
  rm -rf target/run
  mkdir -p target/run/classes
  find src/main/java -name '*.java' -exec "${bin}javac" -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC \
    -encoding UTF-8 -g -parameters -cp "$(<target/classpath.txt)" -d target/run/classes {} +
  cp -R src/main/java target/run/sources
}

case ${1:-} in
  setup) setup ;;
  run)
    [[ -f target/classpath.txt ]] || setup
    compile
    exec "${bin}java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dfile.encoding=UTF-8 \
      -cp "target/run/classes:src/main/resources:$(<target/classpath.txt)" app.Application
    ;;
  test)
    rm -rf target/{classes,test-classes,maven-status,surefire-reports}
    maven test -DforkCount=0 ${JUNIT_DIR:+"-Djunit.dir=$JUNIT_DIR"} "${@:2}"
    ;;
  *) echo "Usage: $0 setup | run | test [MAVEN OPTIONS]" >&2; exit 2 ;;
esac
