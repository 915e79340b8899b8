tools:
  - {toolchain: java, program: javac, minimum: "17", install: JDK}
  - {toolchain: java, program: mvn, minimum: "3.6.3", install: Maven}
ignore: [/backend/target/]
migrations: backend/src/main/resources/db/migration
process:
  cwd: backend
  setup: bash dev.sh setup
  run: bash dev.sh run
  ready: /api/health
  keep: [target]
tests:
  backend:
    cwd: backend
    run: bash dev.sh test
