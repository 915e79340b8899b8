"""Spring Boot, built with Maven or Gradle."""

import os
import re

from ciharness.adopt.database import connect, engine_of
from ciharness.adopt.folder import Folder, Part
from ciharness.messages import message
from ciharness.model.app_file import APP_FILE, SERVER_VARIABLES

RESOURCES = "src/main/resources"
DATASOURCE = " ".join(f'SPRING_DATASOURCE_{key}="$JDBC_DATABASE_{key}"' for key in ("URL", "USERNAME", "PASSWORD"))
JDBC_URL = re.compile(r"(?m)^[^#\n]*jdbc:(\w+)(:mem\b)?")
START_SECONDS = 600
"""`run` compiles too."""
SKIPPED_AT_START = {
    "maven-checkstyle-plugin": "checkstyle",
    "spring-javaformat-maven-plugin": "spring-javaformat",
    "cyclonedx-maven-plugin": "cyclonedx",
}
"""Slow plugins that a running app does not need, and their names in `-DNAME.skip`. The tests still run them."""


def read(folder: Folder) -> Part | None:
    build = folder.read("pom.xml") or folder.read("build.gradle", "build.gradle.kts")
    if not re.search(r"spring-boot|org\.springframework\.boot", build) or not folder.has("src/main"):
        return None
    if folder.has("pom.xml"):
        skips = "".join(f" -D{name}.skip" for plugin, name in SKIPPED_AT_START.items() if plugin in build)
        goals = (f"compile{skips}", f"spring-boot:run -Dmaven.test.skip{skips}", "test")
        setup, run, test = (f"mvn --batch-mode --quiet {goal}" for goal in goals)
        keep, reports = "target", "target/surefire-reports/TEST-*.xml"
    else:
        gradle = "sh gradlew" if folder.has("gradlew") else "gradle"
        setup, run, test = (f"{gradle} --no-daemon --quiet {task}" for task in ("classes", "bootRun", "test"))
        keep, reports = "build", "build/test-results/test/TEST-*.xml"
    run = f"SERVER_ADDRESS=127.0.0.1 SERVER_PORT=$PORT {run}"
    if "spring-boot-docker-compose" in build:  # It would connect the app to the developer's own containers.
        run = f"SPRING_DOCKER_COMPOSE_ENABLED=false {run}"
    if "spring-boot-starter-cache" in build:  # The gate changes rows behind the app's back.
        run = f"SPRING_CACHE_TYPE=none {run}"
    process = {"cwd": folder.cwd, "setup": setup, "run": run, "timeout": START_SECONDS, "keep": [keep]}
    part = Part("Spring Boot", "backend", folder, process)
    part.tests = {"cwd": folder.cwd, "run": test, "reports": reports} if folder.has("src/test") else None
    if folder.has(migrations := f"{RESOURCES}/db/migration"):
        part.migrations = folder.from_root(migrations)
    _add_database(part, build)
    return part


def _add_database(part: Part, build: str) -> None:
    settings = part.folder.read(f"{RESOURCES}/application.*")
    if profile := re.search(r"profiles[.:\s]+active\s*[=:]\s*(\w+)", settings):
        settings = part.folder.read(f"{RESOURCES}/application-{profile[1]}.*") + settings
    url = JDBC_URL.search(settings)
    embedded = re.search(r"h2database|hsqldb|derby", build)
    if url[2] if url else embedded:
        _leave_memory(part)
    elif engine := engine_of(url[1] if url else build):
        part.engine = engine
        for command in filter(None, (part.process, part.tests)):
            command["run"] = f"{DATASOURCE} {command['run']}"
    elif url:
        part.unsure = message("adopt.other_store", store=url[1])
    connect(part, build, ["DATABASE_URL"])


def _leave_memory(part: Part) -> None:
    """Takes a profile for a database server, if the user has named such a server. The tests keep their own database."""
    profiles = {
        engine: name[1]
        for file in part.folder.files
        if (name := re.fullmatch(rf"{RESOURCES}/application-(\w+)\.\w+", file))
        and (url := JDBC_URL.search(part.folder.read(file)))
        and (engine := engine_of(url[1])) in SERVER_VARIABLES
        # A profile such as `prod` also names the real mail server and the like.
        and engine_of(name[1]) == engine
    }
    if engine := next((engine for engine in profiles if engine and os.environ.get(SERVER_VARIABLES[engine])), None):
        part.engine = engine
        part.process["run"] = f"SPRING_PROFILES_ACTIVE={profiles[engine]} {DATASOURCE} {part.process['run']}"
    elif profiles:
        variables = [SERVER_VARIABLES[engine] for engine in profiles if engine]
        part.remarks.append(message("adopt.in_memory_with_profile", variables=variables, file=APP_FILE))
    else:
        part.remarks.append(message("adopt.in_memory"))
